/** Times the plain kernel, and holds its output against the copy's. */
import { median } from 'd3';
import { elementOf } from '#core/workload/file/memories.ts';
import { isFloatingPoint, scalarsOf } from '#core/workload/program/layout.ts';
import type { Deviations } from '../compare/reference.ts';
import { runOnce } from '../work-groups/launch.ts';
import { referenceFor } from '../written-reference.ts';
import type { CopyLaunch, CopyRunner } from './copy-runner.ts';

/** A compiler may fuse or reorder the copy's arithmetic in another way. */
const ROUNDING = 1e-4;
const TIMING = { runs: 9, withinMs: 500 };
const RUNS_TO_SEE_VARIATION = 3;
const AGAINST = 'the plain kernel’s result';

/** Call when the buffers hold the copy's output. `difference` is absent where the two agree. */
export async function runPlain(
  launch: CopyLaunch,
  runner: CopyRunner,
  repeat?: number,
): Promise<{ durationNs: number; difference?: string }> {
  const { session, kernel, memories } = launch;
  const floating = memories.filter((memory) =>
    scalarsOf(elementOf(memory)).every(({ scalar }) => isFloatingPoint(scalar)),
  );
  const tolerances = new Map(floating.map(({ name }) => [name, { asked: ROUNDING }]));
  const keepOutput = () => referenceFor(session, [kernel], memories, tolerances);

  let reference = keepOutput();
  const began = performance.now();
  const times = [await runOnce(launch, kernel)];
  const deviations: Deviations = new Map();
  reference.noteRun(deviations);
  // The first run may have compiled the kernel, which is no reason to stop early.
  const runs = repeat ?? Math.min(TIMING.runs, Math.floor((TIMING.withinMs * 1e6) / times[0]));
  while (times.length < runs && (repeat || performance.now() - began < 4 * TIMING.withinMs))
    times.push(await runOnce(launch, kernel));
  const durationNs = median(times) ?? times[0];
  if (!reference.faultOf(deviations)) return { durationNs };

  // A kernel may differ from itself, as by the order of its atomics.
  reference = keepOutput();
  for (let run = 0; run < RUNS_TO_SEE_VARIATION; run++) {
    await runOnce(launch, kernel);
    reference.noteOwnRun();
  }
  await runner.count();
  deviations.clear();
  reference.noteRun(deviations);
  return { durationNs, difference: reference.faultOf(deviations, AGAINST) };
}
