/** The ways in which the commands of one name can be told apart in the statistics. */
import { ranksOf } from '../ranks/merge-headers.ts';
import { type CommandRow, NONE, type Trace } from '../trace/model.ts';
import { describeSite, siteOfStacks } from './call-sites/sites.ts';
import { queueLabel } from './commands.ts';

interface Split {
  title: string;
  appliesTo(trace: Trace): boolean;
  /** Gives a command's part in words, such as `1024 × 768 / 16 × 16`; empty where it has none. */
  partOf(trace: Trace): (row: CommandRow) => string;
}

/** A part that follows from one column's value is worded once for each value. */
export function byColumn(column: ArrayLike<number>, word: (value: number) => string) {
  const words: (string | undefined)[] = [];
  return (row: CommandRow): string =>
    column[row] === NONE ? '' : (words[column[row]] ??= word(column[row]));
}

export const SPLITS = {
  ndrange: {
    title: 'NDRange',
    appliesTo: ({ traits }) => traits.some(({ range }) => range),
    partOf: ({ commands, traits }) =>
      byColumn(commands.traits, (entry) => {
        const { global = [], local } = traits[entry].range ?? {};
        return global.join('×') + (local ? ` / ${local.join('×')}` : '');
      }),
  },
  queue: {
    title: 'Queue',
    appliesTo: ({ queues }) => queues.length > 1,
    partOf: (trace) => byColumn(trace.commands.queue, (queue) => queueLabel(trace, queue)),
  },
  rank: {
    title: 'Rank',
    appliesTo: (trace) => ranksOf(trace).length > 1,
    partOf({ commands, queues, processes }) {
      const ranks = new Map(processes.map(({ id, rank }) => [id, rank]));
      return byColumn(commands.queue, (queue) => {
        const rank = ranks.get(queues[queue].process ?? NONE);
        return rank === undefined ? '' : `rank ${rank}`;
      });
    },
  },
  site: {
    title: 'Call site',
    appliesTo: ({ frames }) => frames.length > 0,
    partOf(trace) {
      const siteOf = siteOfStacks(trace);
      return byColumn(trace.commands.stack, (stack) =>
        siteOf[stack] === NONE ? '' : describeSite(trace.frames[siteOf[stack]]),
      );
    },
  },
} satisfies Record<string, Split>;

export type SplitName = keyof typeof SPLITS;
export const SPLIT_NAMES = Object.keys(SPLITS) as SplitName[];

export function partTest(
  trace: Trace,
  split?: { by: SplitName; part: string },
): (row: CommandRow) => boolean {
  const partOf = split && SPLITS[split.by].partOf(trace);
  return (row) => partOf?.(row) === split?.part;
}
