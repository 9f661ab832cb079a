import type { CommandType } from '../../trace/model.ts';
import type { ExplainedTrace } from './traces.ts';

export interface NameFigures {
  /** For one repeat, so that runs with different repeat counts compare. */
  count: number;
  totalNs: number;
  medianNs: number;
}

export interface NameDifference {
  name: string;
  type: CommandType;
  /** Null where that run has no such command. */
  before: NameFigures | null;
  after: NameFigures | null;
  changeNs: number;
}

/** How the commands of each name differ between two runs, largest change first. */
export function differencesByName(before: ExplainedTrace, after: ExplainedTrace): NameDifference[] {
  const differences = new Map<string, NameDifference>();
  for (const [side, { trace, analysis }] of [
    ['before', before],
    ['after', after],
  ] as const) {
    const repeats = analysis.repeatsNs.length;
    for (const { name: index, type, count, totalNs, medianNs } of analysis.statistics) {
      const name = trace.names[index];
      const key = `${type} ${name}`;
      const entry = differences.get(key) ?? { name, type, before: null, after: null, changeNs: 0 };
      entry[side] = { count: count / repeats, totalNs: totalNs / repeats, medianNs };
      entry.changeNs = (entry.after?.totalNs ?? 0) - (entry.before?.totalNs ?? 0);
      differences.set(key, entry);
    }
  }
  return [...differences.values()].sort((a, b) => Math.abs(b.changeNs) - Math.abs(a.changeNs));
}
