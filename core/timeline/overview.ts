import { COMMAND_TYPES, isSynchronisation, type CommandTable } from '../trace/model.ts';
import type { TimeRange } from './detail.ts';

export const OVERVIEW_BINS = 512;

/** For each command type and equal part of the range, the mean number of commands running. */
export function buildOverview(commands: CommandTable, range: TimeRange): Float64Array[] {
  const load = COMMAND_TYPES.map(() => new Float64Array(OVERVIEW_BINS + 1));
  const change = COMMAND_TYPES.map(() => new Float64Array(OVERVIEW_BINS + 2));
  const binsPerNs = OVERVIEW_BINS / (range.end - range.start);
  for (let row = 0; row < commands.count; row++) {
    const type = commands.type[row];
    if (Number.isNaN(commands.start[row]) || isSynchronisation(type)) continue;
    const from = (commands.start[row] - range.start) * binsPerNs;
    const to = (commands.end[row] - range.start) * binsPerNs;
    const first = from | 0;
    const last = to | 0;
    if (first === last) {
      load[type][first] += to - from;
      continue;
    }
    load[type][first] += first + 1 - from;
    load[type][last] += to - last;
    change[type][first + 1]++;
    change[type][last]--;
  }
  return load.map((bins, type) => {
    let running = 0;
    return bins.slice(0, OVERVIEW_BINS).map((part, bin) => part + (running += change[type][bin]));
  });
}
