import { groups } from 'd3';
import { countOf, formatDuration, formatPercent } from '../base/units.ts';
import type { Trace } from '../trace/model.ts';
import { FACTS, isHostTimed } from './blind-spots.ts';
import type { Analysis } from './model.ts';

/** A time as a share of the run, leaving out the time between repeats. */
export function shareOfRun({ activeNs }: Analysis, ns: number | null | undefined): number | null {
  return activeNs && ns !== null && ns !== undefined ? ns / activeNs : null;
}

export { isHostTimed };

/** When the run was cut short, if what finished covers less than half of the time until then. */
export function hungUntil({ meta }: Trace, { startNs, elapsedNs }: Analysis): number | null {
  const { cutShortAtNs = 0 } = meta;
  return cutShortAtNs > 2 * ((startNs ?? 0) + (elapsedNs ?? 0)) ? cutShortAtNs : null;
}

/** Such as `45.9 ms elapsed`, `46% overlapped`, `kernels 98% busy` and `1 finding`. */
export function summaryPhrases(trace: Trace, analysis: Analysis): string[] {
  const { elapsedNs, activeNs, repeatStarts, overlapNs, busyNs, findings } = analysis;
  const cutShortAtNs = hungUntil(trace, analysis);
  // Shares of the few commands that finished would say nothing of the time that it ran.
  if (cutShortAtNs !== null) {
    const ended = elapsedNs === null ? [] : [`what finished took ${formatDuration(elapsedNs)}`];
    return [
      `cut short after ${formatDuration(cutShortAtNs)}`,
      ...ended,
      countOf(findings.length, 'finding'),
    ];
  }
  const { wall } = analysis;
  const headline = wall?.isHeadline ? [`${formatDuration(wall.ns)} wall time`] : [];
  if (elapsedNs === null) {
    const found = findings.length > 0 ? [countOf(findings.length, 'finding')] : [];
    return [...headline, `${countOf(trace.commands.count, 'command')}, none with times`, ...found];
  }
  const caveats = [isHostTimed(trace) && 'host-timed', analysis.partial.length > 0 && 'partial']
    .filter(Boolean)
    .join(', ');
  return [
    ...headline,
    `${headline.length > 0 ? 'commands ' : ''}${formatDuration(trace.meta.part && repeatStarts.length === 0 ? activeNs : elapsedNs)} elapsed${caveats && ` (${caveats})`}`,
    repeatStarts.length > 0 &&
      `${formatDuration(activeNs)} in ${countOf(repeatStarts.length + 1, 'repeat')}`,
    overlapNs !== null && `${formatPercent(shareOfRun(analysis, overlapNs))} overlapped`,
    busyNs.kernel !== undefined &&
      `kernels ${formatPercent(shareOfRun(analysis, busyNs.kernel))} busy`,
    countOf(findings.length, 'finding'),
  ].filter((phrase) => phrase !== false);
}

/** Such as `20 iterations: 1 of warm-up took 410 ms, and the others typically 4.10 ms each.` */
export function describeIterations({ iterations, repeatStarts }: Analysis): string | null {
  if (!iterations || repeatStarts.length > 0 || iterations.count < 2) return null;
  const { count, warmUpCount, start, end, medianNs } = iterations;
  const each = `typically ${formatDuration(Math.round(medianNs))} each`;
  if (warmUpCount === 0 || warmUpCount === count)
    return `${countOf(count, 'iteration')} took ${each}.`;
  const warmUp = formatDuration(end[warmUpCount - 1] - start[0]);
  return `${countOf(count, 'iteration')}: a warm-up of ${warmUpCount} took ${warmUp}, and the others ${each}.`;
}

/** What was not looked for, and why: without it, "0 findings" would read as a clean bill. */
export function describeUnchecked({ unchecked }: Analysis): string[] {
  const list = new Intl.ListFormat('en-GB', { type: 'disjunction' });
  return groups(unchecked, ({ lacks }) => lacks[0]).map(
    ([fact, alike]) =>
      `This trace does not tell ${FACTS[fact]}, so it was not checked for ${list.format(alike.map(({ subject }) => subject))}.`,
  );
}

/** Null where the trace cannot tell. */
export function describeFloor({ floorNs, floorCause, activeNs }: Analysis): string | null {
  if (!floorNs || !activeNs) return null;
  return `With these durations no ordering can beat ${formatDuration(floorNs)}, set by ${floorCause}. This run took ${(activeNs / floorNs).toFixed(2)} times that.`;
}
