/** Short ways to write programs, memories and plans in the engine's tests. */
import type {
  ArgumentValue,
  Contents,
  KernelOperation,
  MemoryRange,
  Operation,
  Plan,
  PlanCommand,
} from '#core/workload/plan/model.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { builtinLayout } from '#core/workload/program/layout.ts';
import type { Literal, TypeLayout } from '#core/workload/program/model.ts';
import { decodeValue } from '#core/workload/program/values.ts';
import { TraceCollector } from '#core/capture/collector.ts';
import type { NDRange } from '#core/trace/model.ts';
import type { RunOptions, Session } from '../backends/session.ts';

type Type = string | TypeLayout;
const layoutOf = (type: Type) => (typeof type === 'string' ? builtinLayout(type)! : type);

/** Enough to make CUDA of a simple kernel in OpenCL C, so that one test serves both. */
const AS_CUDA = `#include <cstdio>
#define kernel extern "C" __global__
#define get_global_id(axis) (blockIdx.x * blockDim.x + threadIdx.x)
typedef unsigned char uchar;
`;

export function sourceFor({ api }: DeviceInfo, text: string): { name: string; text: string } {
  if (api === 'opencl') return { name: 'test.cl', text };
  return { name: 'test.cu', text: AS_CUDA + text.replace(/\bglobal /g, '') };
}

export function build(session: Session, source: string, options = '', givenPath?: string) {
  const { name, text } = sourceFor(session.devices[0], source);
  const path = givenPath ?? `/kernels/${name}`;
  return session.build({
    name: 'main',
    options,
    code: { kind: 'source', files: [{ path, text }] },
  });
}

export async function buffer(
  session: Session,
  name: string,
  type: Type,
  count: number,
  contents: Contents = { kind: 'zeros' },
): Promise<MemoryRange> {
  const element = layoutOf(type);
  const bytes = count * element.bytes;
  await session.allocate({ kind: 'buffer', name, bytes, element, contents });
  return { memory: name, offset: 0, bytes };
}

export function value(type: Type, literal: Literal): ArgumentValue {
  return { kind: 'value', layout: layoutOf(type), value: literal };
}

/** An argument that is a string names a memory. */
export function launch(
  kernel: string,
  range: number | NDRange,
  ...args: (string | ArgumentValue)[]
): KernelOperation {
  return {
    type: 'kernel',
    name: kernel,
    program: 'main',
    kernel,
    range: typeof range === 'number' ? { global: [range] } : range,
    args: args.map((one) => (typeof one === 'string' ? { kind: 'memory', memory: one } : one)),
    reads: [],
    writes: [],
  };
}

export const write = (range: MemoryRange): Operation => ({
  type: 'write',
  name: range.memory,
  range,
});
export const read = (range: MemoryRange): Operation => ({
  type: 'read',
  name: range.memory,
  range,
});

/** A bare operation goes on the first queue and waits for nothing. */
export function planOf(steps: (Operation | PlanCommand)[], rest: Partial<Plan> = {}): Plan {
  return {
    ordering: 'as-written',
    hostMemory: 'pageable',
    queues: [{ device: 0, outOfOrder: false }],
    commands: steps.map((step) =>
      'operation' in step ? step : { operation: step, queue: 0, waitsFor: [] },
    ),
    ...rest,
  };
}

export async function run(
  session: Session,
  plan: Plan | (Operation | PlanCommand)[],
  options: RunOptions = {},
  collector = new TraceCollector(),
) {
  const prepared = session.prepare(Array.isArray(plan) ? planOf(plan) : plan);
  try {
    const { elapsedNs } = await prepared.run({
      onCapture: (event) => collector.add(event),
      ...options,
    });
    return { elapsedNs, trace: collector.finish() };
  } finally {
    prepared.release();
  }
}

export function valuesIn(
  session: Session,
  name: string,
  type: Type,
  side: 'device' | 'host' = 'device',
): Literal[] {
  const layout = layoutOf(type);
  const bytes = Buffer.concat([...session.read(name, side)]);
  return Array.from({ length: bytes.length / layout.bytes }, (_, index) =>
    decodeValue(layout, bytes, index * layout.bytes),
  );
}
