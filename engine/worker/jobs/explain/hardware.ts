/** Reads NVIDIA's counters for a launch, and holds what that run gave against the plain kernel's output. */
import { sum } from 'd3';
import { unsupported } from '#core/base/errors.ts';
import type { CommonEvent } from '#core/protocol/jobs/job.ts';
import { Grid } from '#core/studies/explain/counting/grid.ts';
import { byHardware, withHardware } from '#core/studies/explain/hardware/explain.ts';
import type { HardwareReport } from '#core/studies/explain/hardware/report.ts';
import type { KernelExplanation } from '#core/studies/explain/model.ts';
import type { KernelOperation, MemoryRange, Operation } from '#core/workload/plan/model.ts';
import type { Deviations } from '../compare/reference.ts';
import { inTurn, runOnce } from '../work-groups/launch.ts';
import type { CopyLaunch } from './copy-runner.ts';
import { outputOf, RUNS_TO_SEE_VARIATION, timePlain } from './plain-run.ts';

type Subject = Omit<CopyLaunch, 'copy'> & { emit(event: CommonEvent): void };

/** A plan restores only the memories that it uses, so it reads a byte of each of the kernel's. */
async function stageInputs({ session, device, kernel, prerequisites }: Subject): Promise<void> {
  const reads = kernel.args.flatMap((value): Operation[] =>
    value.kind === 'memory'
      ? [{ type: 'read', name: value.memory, range: { memory: value.memory, offset: 0, bytes: 1 } }]
      : [],
  );
  const prepared = session.prepare(inTurn(device, [...prerequisites, ...reads]));
  await prepared.run().finally(() => prepared.release());
}

async function measure(subject: Subject, kernel: KernelOperation): Promise<HardwareReport> {
  const { session, memories } = subject;
  if (
    kernel.args.some(
      (value) =>
        value.kind === 'memory' &&
        memories.some(({ name, kind }) => name === value.memory && kind === 'image'),
    )
  )
    throw unsupported('It takes an image, which a launch under CUDA cannot be given.');
  subject.emit({ kind: 'progress', label: `Reading the counters of ${kernel.name}` });
  await stageInputs(subject);
  const counted = await session.countOnHardware(kernel);

  await runOnce(subject, kernel);
  const reference = outputOf(subject);
  const deviations: Deviations = new Map();
  reference.noteRun(deviations, {
    session: counted,
    names: new Map(memories.map(({ name }) => [name, name])),
  });
  // A kernel may differ from itself, as by the order of its atomics.
  for (let run = 0; run < RUNS_TO_SEE_VARIATION && reference.faultOf(deviations); run++) {
    await runOnce(subject, kernel);
    reference.noteOwnRun();
  }
  const difference = reference.faultOf(deviations, 'the plain kernel’s result');
  if (difference)
    throw unsupported(`Under the profiler it does not behave as the kernel does: ${difference}`);
  return counted.report;
}

const withLocal = (kernel: KernelOperation, local: number[]): KernelOperation => ({
  ...kernel,
  range: { ...kernel.range, local },
});

export async function addHardware(
  subject: Subject,
  found: KernelExplanation,
): Promise<KernelExplanation> {
  return withHardware(found, await measure(subject, withLocal(subject.kernel, found.local)));
}

export async function explainByHardware(
  subject: Subject,
  blank: KernelExplanation,
  repeat?: number,
): Promise<KernelExplanation> {
  const { session, device } = subject;
  const local = session.localSizeFor(subject.kernel);
  const kernel = withLocal(subject.kernel, local);
  subject.emit({ kind: 'progress', label: `Timing ${kernel.name}` });
  await runOnce(subject, kernel);
  const durationNs = await timePlain({ ...subject, kernel }, repeat);
  const { groups } = new Grid(kernel.range.global, local);
  const bytesOf = (ranges: MemoryRange[]): number => sum(ranges, ({ bytes }) => bytes);
  return byHardware({ ...blank, local, groups, durationNs }, await measure(subject, kernel), {
    computeUnits: session.devices[device].computeUnits,
    readableBytes: bytesOf(kernel.reads),
    writableBytes: bytesOf(kernel.writes),
  });
}
