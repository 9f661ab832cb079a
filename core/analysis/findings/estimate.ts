import { firstFrom } from '../../base/sorted-rows.ts';
import { runningNs } from '../../trace/cpu-time.ts';
import { NO_STACK } from '../../trace/host-model.ts';
import { TypeCode } from '../../trace/model.ts';
import { deviceOfCommand } from '../commands.ts';
import { deviceShares } from '../floor.ts';
import type { Groundwork } from '../groundwork.ts';
import type { Analysis, Finding } from '../model.ts';
import { formatGain, gainOfRun } from '../replay/gains.ts';
import { replayer } from '../replay/replay.ts';
import type { Scope } from '../scope.ts';
import type { SpanSet } from '../spans.ts';
import { USUAL_LATENCY_NS } from '../waits.ts';
import type { Found } from './evidence.ts';

/** A finding, and what each process that shows it found. */
export interface Raised {
  found: Found;
  inProcesses: { scope: Scope; found: Found; claimed: SpanSet }[];
}

const SEVERITIES: Finding['severity'][] = ['problem', 'advice', 'note'];
/** Advice that gains less of the commands' time than this is only a note. */
const LEAST_ADVICE_SHARE = 0.02;

/** Whether its kernels mostly take all the cores that the host needs too. */
function fillsHostCores({ trace }: Groundwork, { byStart }: Scope): boolean {
  if (!trace.devices.some(({ type }) => type === 'cpu')) return false;
  const { type, start, end } = trace.commands;
  const shareOf = deviceShares(trace);
  let [fillingNs, allNs] = [0, 0];
  for (const row of byStart) {
    if (type[row] !== TypeCode.kernel) continue;
    allNs += end[row] - start[row];
    if (shareOf(row) >= 1 && deviceOfCommand(trace, row)?.type === 'cpu')
      fillingNs += end[row] - start[row];
  }
  return fillingNs > allNs / 2;
}

/** The time after these calls in which no core had anything to do: waking, sleeping, and the next launch. */
function idleCoresAfter({ trace, host }: Groundwork, scope: Scope, calls: number[]): number {
  const { commands, hostCalls, threads } = trace;
  let ns = 0;
  for (const call of calls) {
    const returnedAt = hostCalls.end[call];
    const next = scope.rows.at(firstFrom(scope.rows, host.enqueuedAt, returnedAt));
    if (next === undefined) continue;
    const following = scope.calls.at(firstFrom(scope.calls, hostCalls.start, returnedAt));
    const calledAt = following === undefined ? returnedAt : hostCalls.start[following];
    const ranNs = runningNs(threads[hostCalls.thread[call]].cpu, returnedAt, calledAt);
    ns += returnedAt - Math.max(hostCalls.start[call], scope.working.lastCoveredBy(returnedAt));
    ns += ranNs === null ? 0 : calledAt - returnedAt - ranNs;
    ns += Math.min(USUAL_LATENCY_NS, commands.start[next] - scope.queuedAt[next]) || 0;
  }
  return ns;
}

/** Gives each finding its call site and its gain, and leaves out those that hang on a gain and have none. */
export function estimate(groundwork: Groundwork, raised: Raised[]): Finding[] {
  const replay = replayer(groundwork);
  function gainOf({ inProcesses }: Raised): number | null {
    const gains = new Map<Scope, number>();
    for (const {
      scope,
      found: { remedy },
    } of inProcesses) {
      const ns = remedy ? replay(scope, remedy.change) : null;
      if (!remedy || ns === null) continue;
      // The host's work cannot hide behind kernels that need its cores.
      const { unblocked } = remedy.change;
      const spareNs =
        unblocked && fillsHostCores(groundwork, scope)
          ? idleCoresAfter(groundwork, scope, unblocked)
          : Infinity;
      gains.set(scope, Math.min(ns, remedy.atMostNs ?? Infinity, spareNs));
    }
    return gains.size > 0 ? gainOfRun(groundwork, gains) : null;
  }

  const findings = raised.flatMap((each): Finding | [] => {
    const { remedy, leastShare, stack, ...finding } = each.found;
    const gainNs = remedy ? gainOf(each) : null;
    const share = (gainNs ?? 0) / (each.inProcesses.at(0)?.scope.activeNs ?? 1);
    if (leastShare !== undefined && share < leastShare) return [];
    const isSlight = leastShare !== undefined && gainNs !== null && share < LEAST_ADVICE_SHARE;
    return {
      ...finding,
      ...(isSlight && { severity: 'note' as const }),
      stack:
        stack ?? groundwork.trace.commands.stack.at(finding.rows.at(0) ?? Infinity) ?? NO_STACK,
      gain: remedy && gainNs !== null ? { ns: gainNs, condition: remedy.condition } : null,
    };
  });
  // What concerns the whole trace, such as a possible hazard, goes before any gain.
  const ofTheTrace = new Set(
    raised.flatMap((each) => (each.inProcesses.length ? [] : each.found.code)),
  );
  return findings.sort(
    (a, b) =>
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
      Number(ofTheTrace.has(b.code)) - Number(ofTheTrace.has(a.code)) ||
      (b.gain?.ns ?? 0) - (a.gain?.ns ?? 0),
  );
}

/** Such as `The run would be 4.00 ms (12%) shorter without these waits (derived).` */
export function describeGain(analysis: Analysis, { gain }: Finding): string | null {
  if (!gain) return null;
  const amount = gain.ns > 0 ? formatGain(analysis, gain.ns) : 'no';
  return `The run would be ${amount} shorter ${gain.condition} (derived).`;
}
