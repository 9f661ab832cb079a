import { ClscopeError } from '#core/base/errors.ts';
import { formatCount } from '#core/base/units.ts';
import type { WorkGroupTimes } from '#core/trace/model.ts';
import { shapeOfGroups } from '#core/analysis/work-groups/geometry.ts';
import { productOf } from '#core/workload/file/sizes.ts';
import type { KernelOperation, MemorySpec, Operation } from '#core/workload/plan/model.ts';
import { ORDER_ONLY } from '#core/studies/work-groups/clocks.ts';
import { RunCombiner } from '#core/studies/work-groups/combine-runs.ts';
import type { GroupClock, Session, TimedCopy } from '../../../backends/session.ts';
import type { Deviations, Reference } from '../compare/reference.ts';
import { timedRun } from '../timed-run.ts';
import { referenceFor } from '../written-reference.ts';

export interface Launch {
  session: Session;
  device: number;
  /** The nanoseconds in a tick of each clock that was tried on the device; null if it failed. */
  rates: Map<string, number | null>;
  memories: readonly MemorySpec[];
  kernel: KernelOperation;
  /** What runs before it each time, to give it its inputs. */
  prerequisites: Operation[];
}

type Times = Omit<WorkGroupTimes, 'command'>;

const MOST_GROUPS = 2 ** 24;
const LEAST_RUNS = 3;
const MOST_RUNS = 9;
/** After this long, a slow kernel makes do with the runs that it has had. */
const PATIENCE_MS = 15_000;
/** Long enough that a launch's own overhead, some microseconds, is about 0.1% of it. */
const SPIN_NS = 10e6;
const FIRST_SPIN_TICKS = 2 ** 16;
const SPINS = 5;

/** Runs the operation from restored memory and its prerequisites, and gives its own time. */
async function runOnce(
  { session, device, prerequisites }: Launch,
  operation: KernelOperation,
): Promise<number> {
  const prepared = session.prepare({
    ordering: 'in-order',
    hostMemory: 'pageable',
    queues: [{ device, outOfOrder: false }],
    commands: [...prerequisites, operation].map((step) => ({
      operation: step,
      queue: 0,
      waitsFor: [],
    })),
  });
  try {
    const [timing] = await timedRun(prepared);
    return timing.spanNs([prerequisites.length]);
  } finally {
    prepared.release();
  }
}

/**
 * Times a kernel that spins on the clock. A delay while it spins lengthens both readings alike, and
 * one outside only the event's, so the least ratio is the truest. Null for a clock that stands still.
 */
async function calibrate(launch: Launch, clock: GroupClock): Promise<number | null> {
  let ticks = FIRST_SPIN_TICKS;
  let nsPerTick = Infinity;
  for (let longSpins = 0; longSpins < SPINS;) {
    const ns = await runOnce({ ...launch, prerequisites: [] }, clock.spin(ticks));
    const passed = clock.ticksSpun();
    if (passed === 0) return null;
    nsPerTick = Math.min(nsPerTick, ns / passed);
    if (passed * nsPerTick >= SPIN_NS || ticks >= 2 ** 31) longSpins++;
    else ticks *= 2;
  }
  return nsPerTick > 0 ? nsPerTick : null;
}

function wrongOutput(reason: string): ClscopeError {
  return new ClscopeError({
    kind: 'wrong-output',
    message: `The timed copy does not behave as the kernel does: ${reason}`,
  });
}

async function measureCopy(
  launch: Launch,
  clock: GroupClock,
  copy: TimedCopy,
  reference: Reference,
): Promise<Times> {
  const { kernel, rates } = launch;
  // This launch is also the copy's warm-up, in which some drivers compile.
  await runOnce(launch, await copy.launchFor(0));
  const local = copy.localSize();
  if (local.includes(0)) throw wrongOutput('it never read the clock.');
  const shape = shapeOfGroups(kernel.range.global, local);
  const count = productOf(shape);
  if (count > MOST_GROUPS) {
    throw new ClscopeError({
      kind: 'unsupported',
      message: `It has ${formatCount(count)} groups, and the limit is ${formatCount(MOST_GROUPS)}.`,
    });
  }
  const timed = await copy.launchFor(count);

  const combiner = new RunCombiner(count);
  const deviations: Deviations = new Map();
  const least = { plainNs: Infinity, timedNs: Infinity };
  const deadline = performance.now() + PATIENCE_MS;
  while (combiner.count < (performance.now() < deadline ? MOST_RUNS : LEAST_RUNS)) {
    least.plainNs = Math.min(least.plainNs, await runOnce(launch, kernel));
    reference.noteOwnRun();
    least.timedNs = Math.min(least.timedNs, await runOnce(launch, timed));
    reference.noteRun(deviations);
    const run = copy.readRun(count);
    if (!run) throw wrongOutput('some groups left no time.');
    combiner.add(run);
  }
  const fault = reference.faultOf(deviations, 'the plain kernel’s result');
  if (fault) throw wrongOutput(fault);

  const { start, duration, observed, unit } = combiner.result(rates.get(clock.name) ?? null);
  const hasStarts =
    clock.name === ORDER_ONLY || (clock.deviceWide && copy.method !== 'serial-wrapper');
  return {
    shape,
    local,
    clock: clock.name,
    method: copy.method,
    duration,
    start: hasStarts ? start : start.fill(NaN),
    observed: hasStarts ? observed : undefined,
    unit: clock.hasUnits ? unit : undefined,
    runs: clock.name === ORDER_ONLY ? 1 : combiner.count,
    timedToPlain: least.plainNs > 0 ? least.timedNs / least.plainNs : undefined,
  };
}

/** Tries each way of making a timed copy until one gives the plain kernel's output. */
export async function measureLaunch(launch: Launch): Promise<Times> {
  const { session, device, kernel, memories, rates } = launch;
  await runOnce(launch, kernel);
  const reference = referenceFor(session, [kernel], memories);
  let firstError: ClscopeError | undefined;
  for await (const clock of session.groupClocks(kernel, device)) {
    if (clock.name !== ORDER_ONLY && !rates.has(clock.name))
      rates.set(clock.name, await calibrate(launch, clock));
    if (rates.get(clock.name) === null) continue;
    for await (const copy of clock.timedCopies()) {
      try {
        return await measureCopy(launch, clock, copy, reference);
      } catch (error) {
        if (!(error instanceof ClscopeError) || error.failure.kind !== 'wrong-output') throw error;
        firstError ??= error;
      }
    }
    break;
  }
  throw (
    firstError ??
    new ClscopeError({ kind: 'build', message: 'No timed copy of the kernel builds.' })
  );
}
