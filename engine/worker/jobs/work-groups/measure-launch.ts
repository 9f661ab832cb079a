import { ClscopeError } from '#core/base/errors.ts';
import type { KernelOperation, MemorySpec, Operation } from '#core/workload/plan/model.ts';
import { vectorLayout } from '#core/workload/program/layout.ts';
import type { SourceFile } from '#core/workload/program/model.ts';
import { formatCount } from '#core/base/units.ts';
import type { WorkGroupTimes } from '#core/trace/model.ts';
import { ORDER_ONLY } from '#core/studies/work-groups/clocks.ts';
import { shapeOfGroups } from '#core/analysis/work-groups/geometry.ts';
import { decodeLocalSize, decodeRun, RunCombiner } from '#core/studies/work-groups/records.ts';
import { productOf } from '#core/workload/file/sizes.ts';
import { unsupported } from '../../../backends/opencl/opencl-errors.ts';
import type { Session } from '../../../backends/session.ts';
import type { Deviations, Reference } from '../compare/reference.ts';
import { referenceFor } from '../written-reference.ts';
import { timedRun } from '../timed-run.ts';
import { allocateRecords, readRecords, RECORDS, serialPlan } from './launching.ts';
import type { CalibratedProbe } from './probe.ts';
import { timedCopies, type TimedCopy } from './timed-copies.ts';

export interface Launch {
  session: Session;
  device: number;
  probe: CalibratedProbe;
  memories: readonly MemorySpec[];
  source: { files: SourceFile[]; options: string };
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

/** Runs the operation from restored memory and its prerequisites, and gives its own time. */
async function runOnce(
  { session, device, prerequisites }: Launch,
  operation: KernelOperation,
): Promise<number> {
  const prepared = session.prepare(serialPlan([...prerequisites, operation], device));
  try {
    const [timing] = await timedRun(prepared);
    return timing.spanNs([prerequisites.length]);
  } finally {
    prepared.release();
  }
}

function launchOfCopy({ kernel }: Launch, copy: TimedCopy, room: number): KernelOperation {
  return {
    ...kernel,
    program: copy.program,
    kernel: copy.kernel,
    args: [
      ...kernel.args,
      { kind: 'memory', memory: RECORDS },
      { kind: 'value', layout: vectorLayout('uint'), value: room },
    ],
  };
}

/** This launch is also the copy's warm-up, in which some drivers compile. */
async function localSizeOfCopy(launch: Launch, copy: TimedCopy): Promise<number[]> {
  const { global, local } = launch.kernel.range;
  await allocateRecords(launch.session, 0);
  await runOnce(launch, launchOfCopy(launch, copy, 0));
  return local ?? decodeLocalSize(readRecords(launch.session), global.length);
}

function wrongOutput(reason: string): ClscopeError {
  return new ClscopeError({
    kind: 'wrong-output',
    message: `The timed copy does not behave as the kernel does: ${reason}`,
  });
}

async function measureCopy(launch: Launch, copy: TimedCopy, reference: Reference): Promise<Times> {
  const { session, kernel, probe } = launch;
  const local = await localSizeOfCopy(launch, copy);
  if (local.includes(0)) throw wrongOutput('it never read the clock.');
  const shape = shapeOfGroups(kernel.range.global, local);
  const count = productOf(shape);
  if (count > MOST_GROUPS) {
    throw unsupported(
      `It has ${formatCount(count)} groups, and the limit is ${formatCount(MOST_GROUPS)}.`,
    );
  }
  await allocateRecords(session, count);

  const combiner = new RunCombiner(count);
  const deviations: Deviations = new Map();
  const least = { plainNs: Infinity, timedNs: Infinity };
  const deadline = performance.now() + PATIENCE_MS;
  while (combiner.count < (performance.now() < deadline ? MOST_RUNS : LEAST_RUNS)) {
    least.plainNs = Math.min(least.plainNs, await runOnce(launch, kernel));
    reference.noteOwnRun();
    least.timedNs = Math.min(
      least.timedNs,
      await runOnce(launch, launchOfCopy(launch, copy, count)),
    );
    reference.noteRun(deviations);
    const run = decodeRun(readRecords(session), count);
    if (!run) throw wrongOutput('some groups left no time.');
    combiner.add(run);
  }
  const fault = reference.faultOf(deviations, 'the plain kernel’s result');
  if (fault) throw wrongOutput(fault);

  const { start, duration, observed, unit } = combiner.result(probe.nsPerTick);
  const hasStarts =
    probe.clock === null || (probe.clock.deviceWide && copy.method !== 'serial-wrapper');
  return {
    shape,
    local,
    clock: probe.clock?.name ?? ORDER_ONLY,
    method: copy.method,
    duration,
    start: hasStarts ? start : start.fill(NaN),
    observed: hasStarts ? observed : undefined,
    unit: probe.readUnit === null ? undefined : unit,
    runs: probe.clock ? combiner.count : 1,
    timedToPlain: least.plainNs > 0 ? least.timedNs / least.plainNs : undefined,
  };
}

/** Tries each way of making a timed copy until one gives the plain kernel's output. */
export async function measureLaunch(launch: Launch): Promise<Times> {
  const { session, device, source, kernel, probe, memories } = launch;
  await runOnce(launch, kernel);
  const reference = referenceFor(session, [kernel], memories);
  let firstError: ClscopeError | undefined;
  for await (const copy of timedCopies(session, device, source, kernel.kernel, probe)) {
    try {
      return await measureCopy(launch, copy, reference);
    } catch (error) {
      if (!(error instanceof ClscopeError) || error.failure.kind !== 'wrong-output') throw error;
      firstError ??= error;
    }
  }
  throw firstError ?? unsupported('No timed copy of the kernel builds.');
}
