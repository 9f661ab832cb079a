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
import type { WallTime } from '../wall/parts.ts';
import type { Found } from './evidence.ts';

/** A finding, and what each process that shows it found. */
export interface Raised {
  found: Found;
  inProcesses: { scope: Scope; found: Found; claimed: SpanSet }[];
}

const SEVERITIES: Finding['severity'][] = ['problem', 'advice', 'note'];
/** Advice that gains less of the commands' time than this is only a note. */
const LEAST_ADVICE_SHARE = 0.02;

/**
 * Where kernels fill the cores that the host needs too, its work cannot hide behind them. Only the
 * time in which no core had anything to do is to be had.
 */
function mostFromOverlap({ trace }: Groundwork, { byStart }: Scope, wall: WallTime | null): number {
  if (!trace.devices.some(({ type }) => type === 'cpu')) return Infinity;
  const { type, start, end } = trace.commands;
  const shareOf = deviceShares(trace);
  let [fillingNs, allNs] = [0, 0];
  for (const row of byStart) {
    if (type[row] !== TypeCode.kernel) continue;
    allNs += end[row] - start[row];
    if (shareOf(row) >= 1 && deviceOfCommand(trace, row)?.type === 'cpu')
      fillingNs += end[row] - start[row];
  }
  if (fillingNs <= allNs / 2) return Infinity;
  const spare = wall?.parts.filter(({ name }) => name === 'waiting' || name === 'asleep') ?? [];
  return spare.reduce((sum, { ns }) => sum + ns, 0);
}

/** Gives each finding its call site and its gain, and leaves out those that hang on a gain and have none. */
export function estimate(
  groundwork: Groundwork,
  raised: Raised[],
  wall: WallTime | null,
): Finding[] {
  const replay = replayer(groundwork);
  function gainOf({ inProcesses }: Raised): number | null {
    const gains = new Map<Scope, number>();
    for (const {
      scope,
      found: { remedy },
    } of inProcesses) {
      const ns = remedy ? replay(scope, remedy.change) : null;
      if (!remedy || ns === null) continue;
      const spareNs = remedy.change.unblocked ? mostFromOverlap(groundwork, scope, wall) : Infinity;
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
  return findings.sort(
    (a, b) =>
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
      (b.gain?.ns ?? 0) - (a.gain?.ns ?? 0),
  );
}

/** Such as `The run would be 4.00 ms (12%) shorter without these waits (derived).` */
export function describeGain(analysis: Analysis, { gain }: Finding): string | null {
  if (!gain) return null;
  const amount = gain.ns > 0 ? formatGain(analysis, gain.ns) : 'no';
  return `The run would be ${amount} shorter ${gain.condition} (derived).`;
}
