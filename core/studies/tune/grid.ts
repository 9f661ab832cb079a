import { describeDefines, type Trial } from './model.ts';

/** Trials as a heatmap: the local size's x across, and all else down. */
export interface TrialGrid {
  /** Null is the column of the driver's choice. */
  columns: (number | null)[];
  rows: { label: string; cells: (Trial | undefined)[] }[];
}

export function gridOfTrials(trials: readonly Trial[]): TrialGrid {
  const columnOf = ({ local }: Trial) => local?.[0] ?? null;
  const columns = [...new Set(trials.map(columnOf))].sort((a, b) => (a ?? 0) - (b ?? 0));
  const variants = [...new Set(trials.map(({ defines }) => describeDefines(defines)))];
  const rows = new Map<string, { label: string; order: number[]; cells: (Trial | undefined)[] }>();
  for (const trial of trials) {
    const variant = describeDefines(trial.defines);
    // The driver's choice has a column of its own, so it can share the variant's first row.
    const sibling = trial.local
      ? trial
      : trials.find((other) => other.local && describeDefines(other.defines) === variant);
    const rest = sibling?.local?.slice(1) ?? [];
    const label = [variant, ...rest.map((size, axis) => `${'yz'[axis]} ${size}`)]
      .filter(Boolean)
      .join(', ');
    const order = [variants.indexOf(variant), rest[1] ?? 0, rest[0] ?? 0];
    const row = rows.get(label) ?? { label, order, cells: columns.map(() => undefined) };
    row.cells[columns.indexOf(columnOf(trial))] = trial;
    rows.set(label, row);
  }
  const sorted = [...rows.values()].sort(
    (a, b) => a.order.map((value, place) => value - b.order[place]).find(Boolean) ?? 0,
  );
  return { columns, rows: sorted.map(({ label, cells }) => ({ label, cells })) };
}
