import { groups } from 'd3';
import { countOf, formatDuration, formatPercent } from '../../base/units.ts';
import { CallCode, NONE } from '../../trace/model.ts';
import { describeCalls } from '../call-sites/sites.ts';
import { isCudaTrace } from '../commands.ts';
import { SpanSet } from '../spans.ts';
import { wholeSpan } from '../wall/whole-span.ts';
import type { Finder, Found, TraceEvidence } from './evidence.ts';

const MOST_FAILURES = 5;

function findFailures({ trace }: TraceEvidence): Found[] {
  const { hostCalls, threads } = trace;
  const failed = trace.builds.filter(({ failedWith }) => failedWith !== undefined);
  return groups(failed, ({ log }) => log?.trim())
    .slice(0, MOST_FAILURES)
    .map(([log, alike]) => {
      const [{ thread, start, options, failedWith }] = alike;
      const call = hostCalls.start.findIndex(
        (time, at) => time === start && threads[hostCalls.thread[at]].id === thread,
      );
      const subject = call === NONE ? 'A build' : describeCalls(trace, [call]);
      return {
        code: 'build-failed',
        severity: 'problem',
        title: 'A program failed to build',
        evidence: `${subject} failed with status ${failedWith}${alike.length > 1 ? `, ${countOf(alike.length, 'time')}` : ''}${options ? `, given the options ${options}` : ''}.`,
        nextStep: log
          ? 'Mend what the compiler’s log names.'
          : 'The driver gave no log. Check the options, and that a binary is for this device.',
        rows: [],
        ...(log && { detail: log }),
        ...(call !== NONE && { stack: hostCalls.stack[call] }),
      };
    });
}

export const failedBuilds: Finder<TraceEvidence> = {
  subject: 'failed builds',
  needs: [],
  find: findFailures,
};

/** Any short program spends most of its time building, and that is no news. */
const LONG_BUILDING_NS = 5e9;

function findLongBuilds({ trace }: TraceEvidence): Found[] {
  const { kind, start, end, stack, count } = trace.hostCalls;
  const building = new SpanSet();
  const calls: number[] = [];
  for (
    let call = kind.indexOf(CallCode.build);
    call !== NONE && call < count;
    call = kind.indexOf(CallCode.build, call + 1)
  ) {
    if (Number.isNaN(end[call])) continue;
    building.add(start[call], end[call]);
    calls.push(call);
  }
  if (building.totalNs < LONG_BUILDING_NS || trace.meta.ordering !== undefined) return [];
  const [from, to] = wholeSpan(trace) ?? [0, 0];
  if (building.totalNs < (to - from) / 2) return [];
  const longest = calls.reduce((a, b) => (end[b] - start[b] > end[a] - start[a] ? b : a));
  return [
    {
      code: 'building-dominates',
      severity: 'advice',
      title: 'Building takes most of the run',
      evidence: `${countOf(calls.length, 'call')} took ${formatDuration(building.totalNs)} (${formatPercent(building.totalNs / (to - from))} of the wall time): ${describeCalls(trace, calls)}.`,
      nextStep: isCudaTrace(trace)
        ? 'Compile for this GPU’s own architecture (nvcc -arch=native), so that the driver has no PTX to translate, or keep its cache between runs.'
        : 'Keep the binaries (CL_PROGRAM_BINARIES) or the driver’s cache between runs, and build only the kernels that are launched.',
      rows: [],
      stack: stack[longest],
    },
  ];
}

export const longBuilds: Finder<TraceEvidence> = {
  subject: 'long builds',
  needs: [],
  find: findLongBuilds,
};
