import { median } from 'd3';
import type { CountedLaunch } from '#core/studies/explain/counted-launch.ts';
import { TypeCode, type Trace } from '#core/trace/model.ts';

export interface CountedRate {
  flopsPerSecond: number;
  /** Of the bytes that must move at least once. */
  bytesPerSecond: number;
}

/**
 * By index into the trace's names. Only the first launch of a name was counted, and later ones may
 * do other work, so the time is that launch's: its median over the run's repeats.
 */
export function countedRates(
  { names, commands, traits }: Trace,
  repeatStarts: readonly number[],
  launches: CountedLaunch[],
): Map<number, CountedRate> {
  const rates = new Map<number, CountedRate>();
  for (const { step, global, flops, leastBytes } of launches) {
    const name = names.indexOf(step);
    if (name < 0 || rates.has(name)) continue;
    const durations = (repeatStarts.length > 0 ? repeatStarts : [0]).flatMap((from) => {
      let row = commands.name.indexOf(name, from);
      while (row >= 0 && commands.type[row] !== TypeCode.kernel)
        row = commands.name.indexOf(name, row + 1);
      const isCounted =
        row >= 0 && traits[commands.traits[row]].range?.global.join() === global.join();
      return isCounted ? [commands.end[row] - commands.start[row]] : [];
    });
    const seconds = (median(durations) ?? 0) / 1e9;
    if (seconds > 0)
      rates.set(name, { flopsPerSecond: flops / seconds, bytesPerSecond: leastBytes / seconds });
  }
  return rates;
}
