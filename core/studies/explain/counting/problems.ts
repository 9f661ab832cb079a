/** Stray accesses, and barriers that only some work-items reach. */
import { greatest, least } from 'd3';
import { fileName } from '../../../base/paths.ts';
import { countOf, formatCount } from '../../../base/units.ts';
import { MOST_STRAYS } from '../copy/layout.ts';
import type { Check, KernelCopy } from '../copy/model.ts';
import type { Place, Problem } from '../model.ts';
import type { Grid } from './grid.ts';
import { groupedBy, type Log } from './log.ts';
import type { Placement } from './sample.ts';
import { WORD, type Stray } from './tallies.ts';

export const nameItem = (id: number[]): string =>
  id.length === 1 ? `${id[0]}` : `(${id.join(', ')})`;

export const nameLine = (place: Place, from: Place): string =>
  `line ${place.line}${place.file === from.file ? '' : ` of ${fileName(place.file)}`}`;

function whereOf(
  stray: Stray,
  { limit }: Check,
  copy: KernelCopy,
  placements: Placement[],
): string {
  const [low, high] = stray.offset;
  const offset = low + WORD * high;
  if (limit?.length === null) return `pixel (${low | 0}, ${high}), outside ${limit.name}`;
  if (limit)
    return `element ${formatCount(offset)} of ${limit.name}, which has ${formatCount(limit.length)}`;
  const { name, elementBytes } = copy.regions[stray.region];
  const count = Math.floor(placements[stray.region].bytes / elementBytes);
  const index = Math.floor(offset / elementBytes);
  const element =
    index >= 0 && index < count
      ? `from element ${formatCount(index)} past the end`
      : `element ${formatCount(index)}`;
  return `${element} of ${name}, which has ${formatCount(count)}`;
}

export function strayProblems(
  strays: Stray[],
  copy: KernelCopy,
  grid: Grid,
  placements: Placement[],
): Problem[] {
  const problems = new Map<string, Problem>();
  for (const stray of strays) {
    const check = copy.checks[stray.check];
    const { file, line, text, writes } = check;
    const workItem = grid.idAt(stray.item);
    const count =
      stray.count >= MOST_STRAYS ? 'over a million times' : countOf(stray.count, 'time');
    const often = stray.count > 1 ? ` This access strays ${count}.` : '';
    const message = `Work-item ${nameItem(workItem)} ${writes ? 'writes' : 'reads'} ${whereOf(stray, check, copy, placements)}, in ${text}.${often}`;
    // A macro can put the same fault on one line many times.
    const key = [file, line, writes, check.limit?.name ?? stray.region].join();
    if (!problems.has(key))
      problems.set(key, { kind: 'out-of-bounds', file, line, workItem, message });
  }
  return [...problems.values()];
}

/** A run without barriers can judge only those that no shared memory leads to. */
export function barrierProblems(
  log: Log,
  copy: KernelCopy,
  grid: Grid,
  isTrial: boolean,
): Problem[] {
  const problems = new Map<number, Problem>();
  const passes = (event: number): number => log.offset(event);
  for (const [group, events] of [...log.byGroup].sort(([a], [b]) => a - b)) {
    const ofBarriers = events.filter((event) => copy.probes[log.probe(event)].kind === 'barrier');
    for (const [at, own] of groupedBy(ofBarriers, (event) => log.probe(event))) {
      const probe = copy.probes[at];
      own.sort((a, b) => log.item(a) - log.item(b));
      const [fewest = 0, most = 0] = [least(own, passes), greatest(own, passes)];
      const canJudge = !isTrial || (probe.kind === 'barrier' && probe.byTrial);
      if (!canJudge || passes(fewest) === passes(most) || problems.has(at)) continue;
      const [workItem, other] = [fewest, most].map((event) => grid.idOf(group, log.item(event)));
      const message =
        passes(fewest) === 0
          ? `Work-item ${nameItem(workItem)} never reaches this barrier, at which work-item ${nameItem(other)} of its group waits.`
          : `Work-item ${nameItem(workItem)} reaches this barrier ${countOf(passes(fewest), 'time')}, and work-item ${nameItem(other)} of its group ${countOf(passes(most), 'time')}.`;
      problems.set(at, {
        kind: 'divergent-barrier',
        file: probe.file,
        line: probe.line,
        workItem,
        message,
      });
    }
  }
  return [...problems.values()];
}
