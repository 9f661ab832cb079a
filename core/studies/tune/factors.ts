/** Which of the things that a tuning varied matter, and how. All of it is measured: nothing is fitted. */
import { extent, group, least, sum } from 'd3';
import { rankTrials, type Axis, type Configuration, type Trial, type Tuning } from './model.ts';

export interface Level {
  label: string;
  /** Those with the right output, fastest first. */
  right: Trial[];
  /** How many were wrong or failed. */
  faults: number;
}

export interface Factor {
  name: string;
  kind: Axis['kind'] | 'math';
  labelOf(configuration: Configuration): string;
  /** The values that were tried, in their natural order. */
  levels: Level[];
  /**
   * Among trials that differ in this alone, the slowest's time over the fastest's: a geometric mean
   * over all such sets. Null if it never changed alone.
   */
  effect: number | null;
  /** How many such sets there are. */
  sets: number;
}

type Reader = Pick<Factor, 'name' | 'kind' | 'labelOf'>;

const FIRST_LABELS = ['driver', 'none', 'off'];

/** The first release varied the local size and macros, and did not list them. */
function axesOf({ subject, trials }: Tuning): Axis[] {
  const macros = new Set(trials.flatMap(({ defines }) => Object.keys(defines)));
  return (
    subject.space?.axes ?? [
      ...Array.from(macros, (name) => ({ kind: 'define' as const, name })),
      { kind: 'local', name: 'local' },
    ]
  );
}

function readersOf(tuning: Tuning): Reader[] {
  const { global, space } = tuning.subject;
  const readers = axesOf(tuning).flatMap(({ kind, name }): Reader[] => {
    if (kind === 'local') {
      return global.map((_, axis) => ({
        kind,
        name: global.length > 1 ? `local ${'xyz'[axis]}` : 'local size',
        labelOf: ({ local }) => String(local?.at(axis) ?? (local ? 1 : 'driver')),
      }));
    }
    const labelOf = ({ parameters, defines, flags }: Configuration) =>
      kind === 'flag'
        ? flags.includes(name)
          ? 'on'
          : 'off'
        : String((kind === 'define' ? defines : parameters)[name]);
    return [{ kind, name, labelOf }];
  });
  const labelOf = ({ flags }: Configuration) =>
    flags.find((flag) => space?.mathFlags.includes(flag)) ?? 'none';
  return [...readers, { kind: 'math', name: 'math flag', labelOf }];
}

export function compareLabels(a: string, b: string): number {
  const [aFirst, bFirst] = [a, b].map((label) => Number(FIRST_LABELS.includes(label)));
  return bFirst - aFirst || parseFloat(a) - parseFloat(b) || 0;
}

function effectOf(
  reader: Reader,
  others: Reader[],
  right: Trial[],
): Pick<Factor, 'effect' | 'sets'> {
  const alike = group(right, (trial) => others.map((other) => other.labelOf(trial)).join('\n'));
  const sets = [...alike.values()].filter(
    (trials) => new Set(trials.map((trial) => reader.labelOf(trial))).size > 1,
  );
  // A set with more of the values sees more of the range, and so counts for more.
  const weighted = sum(sets, (trials) => {
    const [fastest = 1, slowest = 1] = extent(trials, ({ medianNs }) => Math.max(1, medianNs ?? 1));
    return (trials.length - 1) * Math.log(slowest / fastest);
  });
  const weight = sum(sets, ({ length }) => length - 1);
  return { effect: weight > 0 ? Math.exp(weighted / weight) : null, sets: sets.length };
}

/** Those that took more than one value, in the order in which they were asked for. */
export function factorsOf(tuning: Tuning): Factor[] {
  const readers = readersOf(tuning);
  const right = rankTrials(tuning.trials);
  return readers.flatMap((reader) => {
    const launched = tuning.trials.filter(({ unbuilt }) => !unbuilt || reader.kind !== 'local');
    const levels = Array.from(
      group(launched, (trial) => reader.labelOf(trial)),
      ([label, trials]): Level => {
        const ranked = rankTrials(trials);
        return { label, right: ranked, faults: trials.length - ranked.length };
      },
    ).sort((a, b) => compareLabels(a.label, b.label));
    const others = readers.filter((other) => other !== reader);
    return levels.length > 1 ? [{ ...reader, levels, ...effectOf(reader, others, right) }] : [];
  });
}

export function byEffect(factors: readonly Factor[]): Factor[] {
  return factors.toSorted((a, b) => (b.effect ?? 0) - (a.effect ?? 0));
}

export function formatEffect(effect: number | null): string {
  return effect === null ? 'unknown' : `${effect.toFixed(effect < 9.995 ? 2 : 0)}×`;
}

export interface TrialGrid {
  columns: string[];
  rows: { label: string; cells: (Trial | undefined)[] }[];
}

/** For each pair of values, the best trial that has both, or else one that was wrong or failed. */
export function gridOf(trials: readonly Trial[], across?: Factor, down?: Factor): TrialGrid {
  const labelsOf = (factor?: Factor) => factor?.levels.map(({ label }) => label) ?? [''];
  const cells = group(
    trials,
    (trial) => down?.labelOf(trial) ?? '',
    (trial) => across?.labelOf(trial) ?? '',
  );
  const columns = labelsOf(across);
  const rows = labelsOf(down).map((label) => ({
    label,
    cells: columns.map((column) =>
      least(cells.get(label)?.get(column) ?? [], ({ status, medianNs }) =>
        status === 'ok' ? medianNs : Number.MAX_VALUE,
      ),
    ),
  }));
  return { columns, rows };
}
