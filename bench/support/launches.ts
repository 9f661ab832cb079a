/** The same tiny launches, as a bare C program and as a workload. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ClscopeError } from '#core/base/errors.ts';
import type { RunningJob } from '#core/protocol/jobs/job.ts';
import { chooseDevice } from '#core/workload/device/choose.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { thisMachine } from '#engine/machine/machine.ts';
import { packageRoot } from '#system/installation/index.ts';
import { benchFolder } from '../harness.ts';

const ITEMS = 1;
const SOURCE = 'kernel void tick(global uint* a) { a[get_global_id(0)]++; }';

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

export function writeKernel(): string {
  const path = join(benchFolder(), 'tick.cl');
  writeFileSync(path, SOURCE);
  return path;
}

export function writeLaunches(count: number): string {
  const path = join(dirname(writeKernel()), 'launches.workload.json');
  writeFileSync(
    path,
    JSON.stringify({
      program: 'tick.cl',
      buffers: { a: { type: 'uint', count: ITEMS } },
      steps: [{ repeat: count, steps: [{ kernel: 'tick', global: ITEMS }] }],
    }),
  );
  return path;
}
