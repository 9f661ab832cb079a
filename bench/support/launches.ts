/** The same tiny launches, as a bare C program and as a workload. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ClscopeError } from '#core/base/errors.ts';
import { TraceCollector } from '#core/capture/collector.ts';
import type { Trace } from '#core/trace/model.ts';
import type { RunningJob } from '#core/protocol/jobs/job.ts';
import { chooseDevice } from '#core/workload/device/choose.ts';
import type { Api, DeviceInfo } from '#core/workload/device/model.ts';
import { thisMachine } from '#engine/machine/machine.ts';
import { packageRoot } from '#system/installation/index.ts';
import { benchFolder, medianOf } from '../harness.ts';

const ITEMS = 1;
const SOURCE = 'kernel void tick(global uint* a) { a[get_global_id(0)]++; }';

const CUDA_SOURCE = '__global__ void tick(unsigned* a) { a[threadIdx.x]++; }';

export async function resultOf<Result>(job: RunningJob<Result>): Promise<Result> {
  const outcome = await job.outcome;
  if (!outcome.ok) throw new ClscopeError(outcome.failure);
  return outcome.result;
}

export async function benchDevice(choice?: string): Promise<DeviceInfo> {
  const { devices } = await resultOf(thisMachine.start('devices', {}, () => {}));
  return chooseDevice(devices, choice);
}

export function runBareLaunches({ platform }: DeviceInfo, count: number) {
  // Kept under out/, so that it can be taken to a machine without OpenCL's headers.
  const bare = join(packageRoot, 'out/bench/bare-launches');
  if (!existsSync(bare)) {
    mkdirSync(dirname(bare), { recursive: true });
    const source = join(packageRoot, 'bench/fixtures/bare-launches.c');
    execFileSync('cc', ['-O2', source, '-o', bare, '-lOpenCL']);
  }
  const args = [platform, String(count), SOURCE, String(ITEMS)];
  const [finishedNs, readNs, kernelNs] = execFileSync(bare, args, { encoding: 'utf8' })
    .split(' ')
    .map(Number);
  return { finishedNs, readNs, kernelNs };
}

export function hostSpanNs({ hostCalls }: Trace): number {
  return hostCalls.end[hostCalls.count - 1] - hostCalls.start[0];
}

export async function runLaunches(
  device: string | undefined,
  path: string,
  count: number,
): Promise<{ finishedNs: number; readNs: number; kernelNs: number }> {
  const collector = new TraceCollector();
  let lastSeenAt = 0;
  await resultOf(
    thisMachine.start('run', { device, target: { path }, ordering: 'in-order' }, (event) => {
      if (event.kind !== 'capture') return;
      collector.add(event.event);
      if (event.event.kind === 'finished') lastSeenAt = event.event.seenAt.at(-1) ?? NaN;
    }),
  );
  const trace = collector.finish();
  const { commands } = trace;
  if (commands.count !== count) throw new Error(`The trace has ${commands.count} commands.`);
  return {
    finishedNs: hostSpanNs(trace),
    readNs: lastSeenAt,
    kernelNs: medianOf([...commands.end.map((end, row) => end - commands.start[row])]),
  };
}

export function writeKernel(api: Api = 'opencl'): string {
  const path = join(benchFolder(), api === 'cuda' ? 'tick.cu' : 'tick.cl');
  writeFileSync(path, api === 'cuda' ? CUDA_SOURCE : SOURCE);
  return path;
}

export function writeLaunches(count: number, api?: Api): string {
  const program = writeKernel(api);
  const path = join(dirname(program), 'launches.workload.json');
  writeFileSync(
    path,
    JSON.stringify({
      program,
      buffers: { a: { type: 'uint', count: ITEMS } },
      steps: [{ repeat: count, steps: [{ kernel: 'tick', global: ITEMS }] }],
    }),
  );
  return path;
}
