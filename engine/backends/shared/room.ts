/** Drivers grant memory that they do not have, and abort once it is touched. So it is counted first. */
import { sum } from 'd3';
import { inputError, unsupported, type ClscopeError } from '#core/base/errors.ts';
import { countOf, formatBytes } from '#core/base/units.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { isHostOnly } from '#core/workload/file/memories.ts';
import { patternBytesOf } from '#core/workload/plan/contents.ts';
import type { MemorySpec } from '#core/workload/plan/model.ts';
import { freeHostBytes } from '#system/host-memory.ts';

export function sizeProblem(memory: MemorySpec, devices: DeviceInfo[]): ClscopeError | null {
  const { name, bytes } = memory;
  if (!Number.isSafeInteger(bytes) || bytes < 1)
    return inputError(`"${name}" cannot have a size of ${countOf(bytes, 'byte')}.`);
  const tooSmall = devices.find((device) => bytes > device.maxAllocationBytes);
  if (!tooSmall || isHostOnly(memory)) return null;
  return unsupported(
    `"${name}" needs ${formatBytes(bytes)}, and the largest buffer that ${tooSmall.name} allows is ${formatBytes(tooSmall.maxAllocationBytes)}.`,
    'Make it smaller, or split the work into chunks.',
  );
}

export function lackOfRoom(
  memories: readonly MemorySpec[],
  hostBytes: number,
  devices: DeviceInfo[],
): ClscopeError | null {
  for (const memory of memories) {
    const problem = sizeProblem(memory, devices);
    if (problem) return problem;
  }
  const roots = memories.filter((memory) => memory.kind !== 'sub-buffer');
  const bytes = sum(roots, (memory) => (isHostOnly(memory) ? 0 : memory.bytes));
  const total = `The buffers take ${formatBytes(bytes)} in all`;
  const hint = 'Use fewer or smaller buffers.';

  // A CPU driver states a share of the host's memory as its own, and does not keep to it.
  const [{ name, type, unifiedMemory }] = devices;
  const capacity = type === 'cpu' ? Infinity : sum(devices, (device) => device.globalMemoryBytes);
  if (bytes > capacity) {
    const owner = devices.length > 1 ? 'the devices have' : `${name} has`;
    return unsupported(`${total}, and ${owner} ${formatBytes(capacity)}.`, hint);
  }

  const contentBytes = sum(roots, (memory) =>
    memory.kind === 'image' ? memory.bytes : patternBytesOf(memory.contents, memory.bytes),
  );
  const needed = (type === 'cpu' || unifiedMemory ? bytes : 0) + contentBytes + hostBytes;
  const free = freeHostBytes();
  if (needed <= free) return null;
  const subject = bytes > 0 ? `${total}. With the host’s copies of them, this` : 'This';
  return unsupported(
    `${subject} needs ${formatBytes(needed)} of the host’s memory, and ${formatBytes(free)} is free for it.`,
    hint,
  );
}
