import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { ClscopeError } from '#core/base/errors.ts';
import type { RecordRequest } from '#core/protocol/jobs/record.ts';
import { TraceCollector } from '#core/capture/collector.ts';
import {
  COMMAND_STATUSES,
  COMMAND_TYPES,
  listAt,
  NONE,
  type BufferAccess,
  type Trace,
} from '#core/trace/model.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { thisMachine } from '../../machine.ts';
import { findLoader } from '../find-loader.ts';

/** Confines a program to the driver whose behaviour the tests know exactly. */
export const ON_POCL = { OCL_ICD_VENDORS: 'pocl.icd' };

/** `kUnsupported` in native/opencl/recorder/testing/setup.h. */
export const UNSUPPORTED = 97;

/** A folder that is removed after the file's tests. */
export function suiteFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'clscope test é-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A folder with the system's own loader, changed so that it ignores layers, as CUDA's does. */
export async function layerlessLoader(parent: string): Promise<string> {
  const loader = readFileSync((await findLoader('sh', parent, process.env))!.path, 'latin1');
  const folder = join(parent, 'layerless');
  mkdirSync(folder);
  const changed = loader.replaceAll('OPENCL_LAYERS', 'OPENCL_UNUSED');
  writeFileSync(join(folder, 'libOpenCL.so.1'), changed, 'latin1');
  symlinkSync('libOpenCL.so.1', join(folder, 'libOpenCL.so'));
  return folder;
}

interface Options extends Partial<Omit<RecordRequest, 'env'>> {
  env?: NodeJS.ProcessEnv;
  timeoutSeconds?: number;
  /** Stops the program once the live trace satisfies this. */
  stopWhen?: (trace: Trace) => boolean;
}

export async function record([program, ...args]: string[], options: Options = {}) {
  const { env = ON_POCL, timeoutSeconds = 100, stopWhen, ...request } = options;
  const collector = new TraceCollector();
  const output = { stdout: '', stderr: '' };
  let isStopping = false;
  const job = thisMachine.start(
    'record',
    { program, args, folder: tmpdir(), ...request },
    (event) => {
      if (event.kind === 'output') output[event.stream] += event.text;
      if (event.kind !== 'capture') return;
      collector.add(event.event);
      if (isStopping || !stopWhen?.(collector.snapshot())) return;
      isStopping = true;
      job.stop();
    },
    { env, timeoutSeconds },
  );
  const outcome = await job.outcome;
  if (!outcome.ok) throw new ClscopeError(outcome.failure);
  const trace = collector.finish();
  const warning = (code: string) => trace.warnings.find((each) => each.code === code)?.message;
  return { ...outcome.result, ...output, trace, warning };
}

export function statusCounts({ commands }: Trace): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const code of commands.status)
    counts[COMMAND_STATUSES[code]] = (counts[COMMAND_STATUSES[code]] ?? 0) + 1;
  return counts;
}

/**
 * A line for each command. `r0@16+64` reads 64 bytes at 16 in the program's first buffer, and `?`
 * marks an assumed access. Addresses vary, so the host's memory shows as `wHost+64`.
 */
export function commandLines({ commands, traits, names, buffers }: Trace): string[] {
  const own = buffers.filter(({ host }) => !host);
  const access = (sign: string) => (each: BufferAccess) => {
    const buffer = buffers[each.buffer];
    const place = buffer.host ? 'Host' : `${own.indexOf(buffer)}@${each.offset}`;
    return `${sign}${place}+${each.bytes}${each.assumed ? '?' : ''}`;
  };
  return Array.from(commands.type, (type, row) => {
    const { reads = [], writes = [], hostMemory, mapAccess } = traits[commands.traits[row]];
    return [
      COMMAND_TYPES[type],
      `"${names[commands.name[row]]}"`,
      commands.bytes[row] || '',
      ...reads.map(access('r')),
      ...writes.map(access('w')),
      hostMemory,
      mapAccess && `to ${mapAccess}`,
      ...Array.from(listAt(commands.waitsFor, row), (other) => `after ${other}`),
    ]
      .filter(Boolean)
      .join(' ');
  });
}

export function callNames({ hostCalls, names }: Trace): string[] {
  return Array.from(hostCalls.name, (name) => names[name]);
}

export function expectNoOverlap({ commands, queues }: Trace): void {
  const rows = [...commands.start.keys()].filter((row) => commands.queue[row] !== NONE);
  expect(rows.filter((row) => Number.isNaN(commands.start[row]))).toEqual([]);
  rows.sort((a, b) => commands.start[a] - commands.start[b] || commands.end[a] - commands.end[b]);
  const busyUntil = queues.map(() => -Infinity);
  const overlapping = rows.filter((row) => {
    const queue = commands.queue[row];
    const overlaps = !queues[queue].outOfOrder && commands.start[row] < busyUntil[queue];
    busyUntil[queue] = commands.end[row];
    return overlaps;
  });
  expect(overlapping).toEqual([]);
}

export function hasExtension({ extensions }: DeviceInfo, name: string): boolean {
  return extensions.includes(name);
}

export function hasSvm({ details }: DeviceInfo): boolean {
  return details.some(
    ({ label, value }) => /shared virtual|SVM/i.test(label) && /coarse/i.test(value),
  );
}
