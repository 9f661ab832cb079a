/** Makes the events of a capture from a plan and from the addon's log of its run. */
import type { MemoryRange, MemorySpec, Operation, Plan } from '#core/workload/plan/model.ts';
import type {
  CallBatch,
  CallShape,
  CaptureEvent,
  CommandShape,
  Description,
  EnqueuedBatch,
} from '#core/capture/events.ts';
import { NONE, type BufferAccess } from '#core/trace/model.ts';
import type { CommandColumns, CreatedPlan, NativeBatch } from './addon.ts';
import { hardwareQueuesOf } from './nvidia.ts';
import type { PlanDriver } from './plan-driver.ts';

/** In the order of `HostCall` in native/shared/addon/capture-log.h. */
const callShapesWith = ({ flush, finish, wait }: PlanDriver['callNames']): CallShape[] => [
  { name: flush, kind: 'flush' },
  { name: finish, kind: 'finish' },
  { name: 'restore buffers', kind: 'untimed' },
  { name: 'wait for room in the queues', kind: 'other' },
  { name: 'clscope reads events', kind: 'other' },
  { name: wait, kind: 'wait' },
  { name: 'the host’s own work', kind: 'other' },
];
const WAIT_SHAPE = 5;

/** All that a capture of this plan has to say before its first command. */
export function describePlan(
  plan: Plan,
  operations: Operation[],
  granted: CreatedPlan,
  driver: PlanDriver,
): Description {
  const { devices, memories } = driver.resources;
  const bufferIds = new Map<MemorySpec, number>();
  const accessTo = ({ memory, offset, bytes, assumed }: MemoryRange): BufferAccess => {
    const { root, offset: start } = memories.get(memory);
    const buffer = bufferIds.get(root) ?? bufferIds.size;
    bufferIds.set(root, buffer);
    return { buffer, offset: start + offset, bytes, ...(assumed && { assumed }) };
  };
  const touching = (reads: MemoryRange[], writes: MemoryRange[]) => ({
    reads: reads.map(accessTo),
    writes: writes.map(accessTo),
  });

  function traitsOf(operation: Operation): Partial<CommandShape> {
    const host = 'host' in operation && operation.host && memories.get(operation.host.memory).spec;
    const isPinned = host && host.kind === 'buffer' && host.host === 'pinned';
    const hostMemory = isPinned ? 'pinned' : plan.hostMemory;
    switch (operation.type) {
      case 'kernel': {
        const local = driver.localSizeOf(operation);
        const { reads, writes, work } = operation;
        return {
          range: { ...operation.range, ...(local && { local }) },
          ...touching(reads, writes),
          ...(work && { work }),
        };
      }
      case 'write':
        return { bytes: operation.range.bytes, hostMemory, ...touching([], [operation.range]) };
      case 'read':
        return { bytes: operation.range.bytes, hostMemory, ...touching([operation.range], []) };
      case 'fill':
        return { bytes: operation.range.bytes, ...touching([], [operation.range]) };
      case 'copy':
        return { bytes: operation.from.bytes, ...touching([operation.from], [operation.to]) };
      case 'map':
        return { bytes: operation.range.bytes, ...touching([operation.range], []) };
      case 'unmap': {
        const { range, access } = operation;
        return {
          bytes: range.bytes,
          ...(access === 'read' ? touching([range], []) : touching([], [range])),
        };
      }
      case 'marker':
      case 'barrier':
      case 'user':
        return touching([], []);
    }
  }

  const commandShapes = operations.map((operation, index) => ({
    type: operation.type,
    name: operation.name,
    call: granted.calls[index],
    ...traitsOf(operation),
  }));
  return {
    kind: 'describe',
    devices: devices.map(({ name, platform, driver, type, computeUnits, unifiedMemory }, id) => ({
      id,
      name,
      platform,
      driver,
      type,
      computeUnits,
      unifiedMemory,
    })),
    queues: plan.queues.map(({ device, outOfOrder, name }, id) => ({
      id,
      device,
      outOfOrder: granted.outOfOrder[id],
      outOfOrderAsked: outOfOrder,
      ...(name && { name }),
    })),
    buffers: [...bufferIds].map(([{ name, bytes }, id]) => ({ id, name, bytes })),
    threads: [{ id: 0, name: 'host' }],
    commandShapes,
    callShapes: callShapesWith(driver.callNames),
    meta: {
      ordering: plan.ordering,
      driver: `${devices[0].platform} ${devices[0].driver}`,
      hardwareQueues: hardwareQueuesOf(devices[0]),
    },
  };
}

/** The addon logs only times, since the plan already tells what each command was. */
function enqueuedBatch(
  commands: CommandColumns,
  first: number,
  { callStart, callEnd }: NativeBatch,
): EnqueuedBatch {
  const count = callStart.length;
  const perRepeat = commands.operation.length;
  const shape = new Uint32Array(count);
  const queue = new Int32Array(count);
  const starts = new Uint32Array(count + 1);
  const waits: number[] = [];
  for (let row = 0; row < count; row++) {
    const index = (first + row) % perRepeat;
    const repeatStart = first + row - index;
    shape[row] = commands.operation[index];
    queue[row] = commands.queue[index];
    for (let at = commands.waitsFor.starts[index]; at < commands.waitsFor.starts[index + 1]; at++) {
      waits.push(repeatStart + commands.waitsFor.values[at]);
    }
    starts[row + 1] = waits.length;
  }
  return {
    kind: 'enqueued',
    shape,
    queue,
    thread: new Uint16Array(count),
    blocking: new Uint8Array(count),
    callStart,
    callEnd,
    waitsFor: { starts, values: Uint32Array.from(waits) },
  };
}

/** The addon logs a wait's command in the place of a queue. */
function callBatch({ calls }: NativeBatch): CallBatch {
  const count = calls.shape.length;
  const starts = new Uint32Array(count + 1);
  const awaited: number[] = [];
  const queue = calls.queue.map((logged, row) => {
    const isWait = calls.shape[row] === WAIT_SHAPE;
    if (isWait) awaited.push(logged);
    starts[row + 1] = awaited.length;
    return isWait ? NONE : logged;
  });
  const waitsFor = { starts, values: Uint32Array.from(awaited) };
  return { kind: 'calls', ...calls, queue, thread: new Uint16Array(count), waitsFor };
}

/** `first` is the number of commands that earlier batches held. */
export function captureEvents(
  batch: NativeBatch,
  commands: CommandColumns,
  first: number,
): CaptureEvent[] {
  const events: CaptureEvent[] = [];
  if (batch.callStart.length > 0) events.push(enqueuedBatch(commands, first, batch));
  if (batch.finished.command.length > 0) events.push({ kind: 'finished', ...batch.finished });
  if (batch.calls.shape.length > 0) events.push(callBatch(batch));
  return events;
}
