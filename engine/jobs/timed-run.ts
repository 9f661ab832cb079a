import { TraceAssembler } from '#core/trace/assembler.ts';
import type { PreparedPlan, RunOptions } from '../process/session.ts';

/** One repeat of a plan. Its commands are known by their place in the plan. */
export interface Timing {
  /** From the first start to the last end of these commands; without stamps, the whole plan's time. */
  spanNs(commands: readonly number[]): number;
}

/** Runs a plan for the times of its commands alone, with the stamps cleaned as in any trace. */
export async function timedRun(
  prepared: PreparedPlan,
  options: RunOptions = {},
): Promise<Timing[]> {
  const assembler = new TraceAssembler();
  const { elapsedNs } = await prepared.run({
    ...options,
    onCapture: (event) => assembler.add(event),
  });
  const { commands } = assembler.finish();
  const length = commands.count / elapsedNs.length;
  return elapsedNs.map((wholeNs, repeat) => ({
    spanNs(places) {
      const rows = places.map((place) => repeat * length + place);
      const ns =
        Math.max(...rows.map((row) => commands.end[row])) -
        Math.min(...rows.map((row) => commands.start[row]));
      return Number.isNaN(ns) ? wholeNs : ns;
    },
  }));
}
