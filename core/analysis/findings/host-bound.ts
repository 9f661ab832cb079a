import { countOf, formatDuration } from '../../base/units.ts';
import {
  HOST_CALL_KINDS,
  type HostCallKind,
  NONE,
  StatusCode,
  TypeCode,
} from '../../trace/model.ts';
import { mayHaveRunUnseen } from '../blind-spots.ts';
import { describeGap, gapBefore } from '../call-sites/idle-gaps.ts';
import { describeCall } from '../call-sites/sites.ts';
import { commandLabel, doneAt } from '../commands.ts';
import { SpanSet } from '../spans.ts';
import type { Finder, Found, ProcessEvidence } from './evidence.ts';

const MIN_SHARE = 0.2;

function spansOfCalls({ trace, scope }: ProcessEvidence, kinds: HostCallKind[]): SpanSet {
  const { kind, start, end } = trace.hostCalls;
  const isWanted = HOST_CALL_KINDS.map((name) => kinds.includes(name));
  const spans = new SpanSet();
  for (let place = 0; place < scope.calls.length; place++) {
    const call = scope.calls[place];
    if (isWanted[kind[call]] && end[call] > start[call]) spans.add(start[call], end[call]);
  }
  return spans;
}

/** Time in which every command enqueued so far had ended, so that only the host could move things on. */
function find(evidence: ProcessEvidence): Found[] {
  const { trace, figures, scope, starts, claim, timeAndShare } = evidence;
  const { commands } = trace;
  const { rows } = scope;
  const repeatStarts = new Set(figures.repeatStarts);
  const builds = spansOfCalls(evidence, ['build']);
  const waits = spansOfCalls(evidence, ['finish', 'wait', 'blocking-enqueue']);
  let [buildingNs, wakingNs, afterWaitsNs] = [0, 0, 0];
  let drainedAt = NaN;
  let longestFrom = NaN;
  let mayBeBusy = false;
  for (let place = 0; place < rows.length; place++) {
    const row = rows[place];
    if (repeatStarts.size > 0 && repeatStarts.has(row)) drainedAt = NaN;
    if (commands.type[row] === TypeCode.user) continue;
    if (commands.status[row] === StatusCode.unfinished) break;
    const done = doneAt(commands, row);
    if (Number.isNaN(done)) {
      mayBeBusy ||= mayHaveRunUnseen(commands, row);
      continue;
    }
    const queued = scope.queuedAt[row];
    if (trace.meta.part && scope.pauses.within(drainedAt, queued) > 0) drainedAt = NaN;
    if (queued > drainedAt && !mayBeBusy) {
      const beforeNs = claim.totalNs;
      claim.take(row, drainedAt, queued, scope.working);
      const gapNs = claim.totalNs - beforeNs;
      if (claim.worstRow === row) longestFrom = drainedAt;
      buildingNs += Math.min(gapNs, builds.within(drainedAt, queued));
      wakingNs += Math.min(gapNs, waits.within(drainedAt, queued));
      if (starts.followsHostWait[row]) afterWaitsNs += gapNs;
    }
    mayBeBusy = false;
    if (!(done <= drainedAt)) drainedAt = done;
  }
  if (claim.totalNs < scope.activeNs * MIN_SHARE) return [];

  const mostly = (ns: number): boolean => ns > claim.totalNs / 2;
  const next = commandLabel(trace, claim.rows[0]);
  const call = evidence.host.callOf.at(claim.rows[0]) ?? NONE;
  const gap = call === NONE ? null : gapBefore(trace, call, longestFrom);
  const isInCall = gap !== null && gap.after === gap.before;
  let nextStep = 'Enqueue ahead, and do the host’s own work while commands run.';
  if (mostly(buildingNs))
    nextStep = 'Build programs once and ahead of time, or keep their binaries.';
  else if (mostly(claim.worstNs) && isInCall && !mostly(wakingNs))
    nextStep = `One call makes most of it, so see whether the program needs ${describeCall(trace, gap.after)}, or can make it once and keep the result.`;
  else if (mostly(claim.worstNs) && !mostly(wakingNs))
    nextStep = `One gap makes most of it, so see what the program does before it enqueues ${next}.`;
  else if (mostly(afterWaitsNs))
    nextStep =
      'The gaps follow the host’s waits for the device. Enqueue the next commands before waiting, and do the host’s own work while they run.';
  return [
    {
      code: 'host-bound',
      severity: 'advice',
      title: 'The device waits for the host',
      evidence:
        `Every queue${figures.processes.length > 1 ? ' of its own' : ''} was empty for ${timeAndShare(claim.totalNs)}, ` +
        (claim.count === 1
          ? `in one gap before ${next}.`
          : `in ${countOf(claim.count, 'gap')}. The longest, ${formatDuration(claim.worstNs)}, came before ${next}.`) +
        (gap ? ` The host spent the longest part of that one ${describeGap(trace, gap)}.` : '') +
        (buildingNs > 0
          ? ` Building programs took ${formatDuration(buildingNs)} of that time.`
          : '') +
        (mostly(wakingNs)
          ? ` For ${formatDuration(wakingNs)} of it the host had not yet come back from its wait, as happens on a busy machine.`
          : ''),
      nextStep,
      rows: claim.rows,
      ...(isInCall && { stack: trace.hostCalls.stack[gap.after] }),
    },
  ];
}

/** The host's clock sees a command end late, so it can only make a gap too short. */
export const hostGaps: Finder = {
  subject: 'a late host',
  needs: ['enqueue-times', 'every-command'],
  find,
};
