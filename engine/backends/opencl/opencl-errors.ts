import { ClscopeError, type FailureKind } from '#core/base/errors.ts';
import type { CallFailure } from '../shared/call-failure.ts';

const OUT_OF_BOUNDS =
  'A kernel most likely read or wrote outside a buffer: check the buffer sizes against the NDRange.';

const STATUSES: Record<number, [name: string, likelyCause?: string] | undefined> = {
  [-1]: ['DEVICE_NOT_FOUND'],
  [-2]: ['DEVICE_NOT_AVAILABLE', 'Another program may hold the device in exclusive mode.'],
  [-3]: ['COMPILER_NOT_AVAILABLE', 'This driver runs only programs that are already compiled.'],
  [-4]: ['MEM_OBJECT_ALLOCATION_FAILURE', 'The buffers do not fit in the device’s free memory.'],
  [-5]: [
    'OUT_OF_RESOURCES',
    `${OUT_OF_BOUNDS} It may also need more registers or local memory than there are at this local size.`,
  ],
  [-6]: ['OUT_OF_HOST_MEMORY', 'The host has too little free memory: try smaller buffers.'],
  [-7]: ['PROFILING_INFO_NOT_AVAILABLE'],
  [-8]: ['MEM_COPY_OVERLAP', 'A copy’s source and destination must not overlap.'],
  [-9]: ['IMAGE_FORMAT_MISMATCH', 'A copy between images needs the same format on both sides.'],
  [-10]: [
    'IMAGE_FORMAT_NOT_SUPPORTED',
    'Every device with images has rgba with unorm_int8 or float.',
  ],
  [-11]: ['BUILD_PROGRAM_FAILURE'],
  [-12]: ['MAP_FAILURE', 'The host has too little free memory to map this range.'],
  [-13]: [
    'MISALIGNED_SUB_BUFFER_OFFSET',
    'A sub-buffer must start at a multiple of the device’s alignment.',
  ],
  [-14]: ['EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST', 'A command that this one waits for failed.'],
  [-19]: ['KERNEL_ARG_INFO_NOT_AVAILABLE'],
  [-30]: [
    'INVALID_VALUE',
    'A size, an offset or a fill pattern is not one that the driver accepts.',
  ],
  [-32]: ['INVALID_PLATFORM'],
  [-33]: ['INVALID_DEVICE'],
  [-34]: ['INVALID_CONTEXT'],
  [-35]: ['INVALID_QUEUE_PROPERTIES', 'The device does not have this kind of queue.'],
  [-36]: ['INVALID_COMMAND_QUEUE', OUT_OF_BOUNDS],
  [-37]: ['INVALID_HOST_PTR'],
  [-38]: ['INVALID_MEM_OBJECT', 'The kernel expects another kind of argument here.'],
  [-39]: [
    'INVALID_IMAGE_FORMAT_DESCRIPTOR',
    'This channel order does not go with this channel type.',
  ],
  [-40]: ['INVALID_IMAGE_SIZE', 'The image is larger than the device allows.'],
  [-41]: ['INVALID_SAMPLER', 'The kernel expects a sampler here.'],
  [-42]: ['INVALID_BINARY', 'A binary fits only the device and the driver version that made it.'],
  [-43]: ['INVALID_BUILD_OPTIONS', 'The driver does not know one of the build options.'],
  [-44]: ['INVALID_PROGRAM'],
  [-45]: ['INVALID_PROGRAM_EXECUTABLE', 'The program was not built for this device.'],
  [-46]: ['INVALID_KERNEL_NAME', 'The program has no kernel of that name.'],
  [-47]: ['INVALID_KERNEL_DEFINITION', 'The kernel’s arguments differ between the devices.'],
  [-48]: ['INVALID_KERNEL'],
  [-49]: ['INVALID_ARG_INDEX', 'The kernel has fewer arguments than were given.'],
  [-50]: ['INVALID_ARG_VALUE', 'The kernel expects another kind of argument here.'],
  [-51]: ['INVALID_ARG_SIZE', 'The value’s type has another size than the kernel’s argument.'],
  [-52]: ['INVALID_KERNEL_ARGS', 'One of the kernel’s arguments has no value.'],
  [-53]: ['INVALID_WORK_DIMENSION', 'An NDRange has one to three dimensions.'],
  [-54]: [
    'INVALID_WORK_GROUP_SIZE',
    'The local size is too large for this kernel, or does not divide the global size.',
  ],
  [-55]: ['INVALID_WORK_ITEM_SIZE', 'One dimension of the local size is over the device’s limit.'],
  [-56]: ['INVALID_GLOBAL_OFFSET', 'The offset plus the global size is over the device’s limit.'],
  [-57]: ['INVALID_EVENT_WAIT_LIST'],
  [-58]: ['INVALID_EVENT'],
  [-59]: ['INVALID_OPERATION', 'The device or its driver lacks this ability.'],
  [-61]: ['INVALID_BUFFER_SIZE', 'A buffer must not be empty, nor larger than the device allows.'],
  [-63]: ['INVALID_GLOBAL_WORK_SIZE', 'The global size is zero, or over the device’s limit.'],
  [-64]: ['INVALID_PROPERTY'],
  [-65]: ['INVALID_IMAGE_DESCRIPTOR', 'The image’s size does not suit its type, or is too large.'],
  [-70]: ['INVALID_DEVICE_QUEUE', 'The kernel needs an on-device queue.'],
  [-9999]: ['NV_ILLEGAL_ACCESS', OUT_OF_BOUNDS],
};

const UNSUPPORTED_STATUSES = [-10, -35];

export function callError(
  { call, status }: CallFailure,
  subject?: string,
  kind?: FailureKind,
): ClscopeError {
  const [name, likelyCause] = STATUSES[status] ?? [];
  return new ClscopeError({
    kind: kind ?? (UNSUPPORTED_STATUSES.includes(status) ? 'unsupported' : 'opencl'),
    message: `${call} failed${subject ? ` for ${subject}` : ''}: ${name ? `CL_${name}` : 'a status of the vendor’s own'} (${status}).`,
    hint: likelyCause,
  });
}
