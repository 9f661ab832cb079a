/** Puts a plan's operations in OpenCL's terms. */
import type { ArgumentValue, KernelOperation, Operation } from '#core/workload/plan/model.ts';
import { unpaddedBytes } from '#core/workload/program/layout.ts';
import type { ArgumentInfo } from '#core/workload/program/model.ts';
import { localSizeOf } from '#core/workload/program/range-rules.ts';
import { encodeValue } from '#core/workload/program/values.ts';
import type { Memories } from '../shared/memories.ts';
import { checkLaunch, commonOperation, type Resources } from '../shared/operations.ts';
import type { NativeArgument, NativeOperation } from './addon.ts';
import type { Programs } from './programs.ts';

const ADDRESSING_MODES = {
  none: 0x1130,
  'clamp-to-edge': 0x1131,
  clamp: 0x1132,
  repeat: 0x1133,
  'mirrored-repeat': 0x1134,
};
const FILTER_MODES = { nearest: 0x1140, linear: 0x1141 };
const MAP_FLAGS = { read: 1, write: 2, 'read-write': 3 };

function nativeArgument(
  value: ArgumentValue,
  info: ArgumentInfo,
  device: number,
  memories: Memories,
): NativeArgument {
  switch (value.kind) {
    case 'value':
      return {
        kind: 'value',
        value: encodeValue(value.layout, value.value),
        unpaddedBytes: unpaddedBytes(value.layout),
      };
    case 'memory':
      return {
        kind: 'memory',
        memory: memories.get(value.memory).handle,
        changed: info.access !== 'read',
      };
    case 'local':
      return value;
    case 'queue':
      return { kind: 'queue', device };
    case 'sampler': {
      const { normalized, addressing, filter } = value.sampler;
      return {
        kind: 'sampler',
        normalized,
        addressing: ADDRESSING_MODES[addressing],
        filter: FILTER_MODES[filter],
      };
    }
  }
}

function nativeLaunch(
  launch: KernelOperation,
  device: number,
  resources: Resources<Programs>,
): NativeOperation {
  const { kernel, args } = checkLaunch(launch, device, resources, (value, info) =>
    nativeArgument(value, info, device, resources.memories),
  );
  const program = resources.programs.get(launch.program);
  return {
    type: 'kernel',
    program: program.handle,
    kernel: program.driverNames.get(kernel.name) ?? kernel.name,
    args,
    ...launch.range,
    local: localSizeOf(launch.range, kernel.limits),
  };
}

/** `device` is where the operation first runs. */
export function nativeOperation(
  operation: Operation,
  device: number,
  resources: Resources<Programs>,
): NativeOperation {
  const { memories } = resources;
  switch (operation.type) {
    case 'kernel':
      return nativeLaunch(operation, device, resources);
    case 'unmap':
      return { type: operation.type, place: memories.place(operation.range) };
    case 'map':
      return {
        type: 'map',
        place: memories.place(operation.range),
        flags: MAP_FLAGS[operation.access],
      };
    default:
      return commonOperation(operation, memories);
  }
}
