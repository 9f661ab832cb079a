import type { Trace } from '#core/trace/model.ts';

const MOST_UNFOLDED = 4;

/** The ids of the processes that are folded until the user chooses. */
export function foldedAtFirst({ processes }: Trace): ReadonlySet<number> {
  return new Set(processes.length > MOST_UNFOLDED ? processes.map(({ id }) => id) : []);
}
