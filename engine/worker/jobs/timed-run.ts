import { TraceCollector } from '#core/capture/collector.ts';
import type { PreparedPlan, RunOptions } from '../../backends/session.ts';

/**
 * One repeat of a plan. Its commands are known by their place in the plan. Without true stamps each
 * figure is the whole plan's time, since the host cannot tell where one command ends and the next begins.
 */
export interface Timing {
  /** From the first start to the last end of these commands. */
  spanNs(commands: readonly number[]): number;
  /** The sum of these commands' durations. */
  totalNs(commands: readonly number[]): number;
}

/** Runs a plan for the times of its commands alone, with the stamps cleaned as in any trace. */
export async function timedRun(
  prepared: PreparedPlan,
  options: RunOptions = {},
): Promise<Timing[]> {
  const collector = new TraceCollector();
  const { elapsedNs } = await prepared.run({
    ...options,
    onCapture(event) {
      collector.add(event);
      options.onCapture?.(event);
    },
  });
  const { commands, devices } = collector.finish();
  const hostTimed = devices.some(({ timing }) => timing === 'host');
  const length = commands.count / elapsedNs.length;
  return elapsedNs.map((wholeNs, repeat) => {
    const timesIn = (column: Float64Array, places: readonly number[]): number[] =>
      places.map((place) => column[repeat * length + place]);
    const orWhole = (ns: number): number => (hostTimed || Number.isNaN(ns) ? wholeNs : ns);
    return {
      spanNs: (places) =>
        orWhole(
          Math.max(...timesIn(commands.end, places)) - Math.min(...timesIn(commands.start, places)),
        ),
      totalNs(places) {
        const starts = timesIn(commands.start, places);
        return orWhole(
          timesIn(commands.end, places).reduce((total, end, at) => total + end - starts[at], 0),
        );
      },
    };
  });
}
