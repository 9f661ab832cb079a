import { sum } from 'd3';
import { ClscopeError } from '#core/base/errors.ts';
import { formatCount } from '#core/base/units.ts';
import { doubtAbout } from '#core/analysis/work-groups/credibility.ts';
import { shapeOfGroups, type GroupTimes } from '#core/analysis/work-groups/geometry.ts';
import { standsOut, summariseGroups } from '#core/analysis/work-groups/summary.ts';
import { productOf } from '#core/workload/file/sizes.ts';
import { ORDER_ONLY } from '#core/studies/work-groups/clocks.ts';
import { RunCombiner } from '#core/studies/work-groups/combine-runs.ts';
import type { GroupClock, TimedCopy } from '../../../backends/session.ts';
import type { Deviations, Reference } from '../compare/reference.ts';
import { runOnce, type Launch } from './launch.ts';

/** A copy's times, or why there are none. `isDiscredited` where it ran well, and timed other code. */
export type Attempt = { times: GroupTimes } | { problem: string; isDiscredited?: boolean };

const MOST_GROUPS = 2 ** 24;
const LEAST_RUNS = 4;
/** A slow kernel makes do with the runs that it has had by then. */
const USUAL = { runs: 9, withinMs: 15_000 };
/** A doubt or a slow group may be the work of a busy machine, and must outlast further runs. */
const TO_CONFIRM = { runs: 25, withinMs: 4000 };

const misbehaves = (reason: string): Attempt => ({
  problem: `The timed copy does not behave as the kernel does: ${reason}`,
});

/** Runs the copy and the plain kernel in turns. */
export async function measureCopy(
  launch: Launch,
  clock: GroupClock,
  copy: TimedCopy,
  reference: Reference,
): Promise<Attempt> {
  const { session, device, kernel, rates } = launch;
  // This launch is also the copy's warm-up, in which some drivers compile.
  await runOnce(launch, await copy.launchFor(0));
  const local = copy.localSize();
  if (local.includes(0)) return misbehaves('it never read the clock.');
  const shape = shapeOfGroups(kernel.range.global, local);
  const count = productOf(shape);
  if (count > MOST_GROUPS) {
    throw new ClscopeError({
      kind: 'unsupported',
      message: `It has ${formatCount(count)} groups, and the limit is ${formatCount(MOST_GROUPS)}.`,
    });
  }
  const timed = await copy.launchFor(count);

  const nsPerTick = rates.get(clock.name) ?? null;
  const combiner = new RunCombiner(count);
  const deviations: Deviations = new Map();
  const { computeUnits } = session.devices[device];
  const evidence = { plainNs: Infinity, timedNs: Infinity, covered: 0, computeUnits };
  const began = performance.now();

  /** What went wrong, if anything. */
  async function runUpTo({ runs, withinMs }: typeof USUAL): Promise<string | undefined> {
    while (combiner.count < (performance.now() - began < withinMs ? runs : LEAST_RUNS)) {
      evidence.plainNs = Math.min(evidence.plainNs, await runOnce(launch, kernel));
      reference.noteOwnRun();
      const timedNs = await runOnce(launch, timed);
      reference.noteRun(deviations);
      const run = copy.readRun(count);
      if (!run) return 'some groups left no time.';
      combiner.add(run);
      evidence.timedNs = Math.min(evidence.timedNs, timedNs);
      const launchNs = Math.min(timedNs, evidence.plainNs);
      evidence.covered = Math.max(
        evidence.covered,
        (sum(run.duration) * (nsPerTick ?? 0)) / launchNs,
      );
    }
    return reference.faultOf(deviations, 'the plain kernel’s result');
  }

  function timesSoFar(): GroupTimes {
    const { start, observed, unit, ...combined } = combiner.result(nsPerTick);
    const hasStarts =
      clock.name === ORDER_ONLY || (clock.deviceWide && copy.method !== 'serial-wrapper');
    return {
      ...combined,
      shape,
      local,
      clock: clock.name,
      method: copy.method,
      start: hasStarts ? start : start.fill(NaN),
      observed: hasStarts ? observed : undefined,
      unit: clock.hasUnits ? unit : undefined,
      runs: clock.name === ORDER_ONLY ? 1 : combiner.count,
      timedToPlain: evidence.plainNs > 0 ? evidence.timedNs / evidence.plainNs : undefined,
    };
  }

  for (let stage = USUAL; ; stage = TO_CONFIRM) {
    const fault = await runUpTo(stage);
    if (fault) return misbehaves(fault);
    const times = timesSoFar();
    if (clock.name === ORDER_ONLY) return { times };
    const summary = summariseGroups(times);
    const doubt = doubtAbout(times, summary, evidence);
    if (stage === USUAL && (doubt || (summary && standsOut(summary)))) continue;
    return doubt ? { problem: doubt, isDiscredited: true } : { times };
  }
}
