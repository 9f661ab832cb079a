/** Times the plain kernel, and holds its output against the copy's. */
import { median } from 'd3';
import { elementOf } from '#core/workload/file/memories.ts';
import { isFloatingPoint, scalarsOf } from '#core/workload/program/layout.ts';
import type { Deviations, Reference } from '../compare/reference.ts';
import { runOnce } from '../work-groups/launch.ts';
import { referenceFor } from '../written-reference.ts';
import type { CopyLaunch, CopyRunner } from './copy-runner.ts';

/** A compiler may fuse or reorder the copy's arithmetic in another way. */
const ROUNDING = 1e-4;
const TIMING = { runs: 9, withinMs: 500 };
export const RUNS_TO_SEE_VARIATION = 3;
const AGAINST = 'the plain kernel’s result';

type Plain = Omit<CopyLaunch, 'copy'>;

/** What the latest run left in the memories that the kernel may write. */
export function outputOf({ session, kernel, memories }: Plain): Reference {
  const floating = memories.filter((memory) =>
    scalarsOf(elementOf(memory)).every(({ scalar }) => isFloatingPoint(scalar)),
  );
  const tolerances = new Map(floating.map(({ name }) => [name, { asked: ROUNDING }]));
  return referenceFor(session, [kernel], memories, tolerances);
}

export async function timePlain(launch: Plain, repeat?: number): Promise<number> {
  const began = performance.now();
  const times = [await runOnce(launch, launch.kernel)];
  // The first run may have compiled the kernel, which is no reason to stop early.
  const runs = repeat ?? Math.min(TIMING.runs, Math.floor((TIMING.withinMs * 1e6) / times[0]));
  while (times.length < runs && (repeat || performance.now() - began < 4 * TIMING.withinMs))
    times.push(await runOnce(launch, launch.kernel));
  return median(times) ?? times[0];
}

/** Call when the buffers hold the copy's output. `difference` is absent where the two agree. */
export async function runPlain(
  launch: CopyLaunch,
  runner: CopyRunner,
  repeat?: number,
): Promise<{ durationNs: number; difference?: string }> {
  const { kernel } = launch;
  let reference = outputOf(launch);
  const durationNs = await timePlain(launch, repeat);
  const deviations: Deviations = new Map();
  reference.noteRun(deviations);
  if (!reference.faultOf(deviations)) return { durationNs };

  // A kernel may differ from itself, as by the order of its atomics.
  reference = outputOf(launch);
  for (let run = 0; run < RUNS_TO_SEE_VARIATION; run++) {
    await runOnce(launch, kernel);
    reference.noteOwnRun();
  }
  await runner.count();
  deviations.clear();
  reference.noteRun(deviations);
  return { durationNs, difference: reference.faultOf(deviations, AGAINST) };
}
