import { ClscopeError } from '#core/base/errors.ts';
import type { CallFailure } from '../shared/call-failure.ts';
import { cudaAddon } from './addon.ts';

const OUT_OF_BOUNDS =
  'A kernel read or wrote outside a buffer or its shared memory: check their sizes against the grid.';
const NEWER_TOOLKIT =
  'The toolkit is newer than the driver. Update the driver, or set CLSCOPE_CUDA to an older toolkit.';
/** The addon's own, for pageable memory. */
const OUT_OF_HOST_MEMORY = -6;

const LIKELY_CAUSES: Partial<Record<number, string>> = {
  [OUT_OF_HOST_MEMORY]: 'The host has too little free memory: try smaller buffers.',
  2: 'The buffers do not fit in the device’s free memory.',
  46: 'Another program may hold the device in exclusive mode.',
  100: 'Check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide it.',
  200: NEWER_TOOLKIT,
  209: 'It was built for another GPU: leave out -arch.',
  222: NEWER_TOOLKIT,
  700: OUT_OF_BOUNDS,
  701: 'A block of this size needs more registers than there are: make it smaller.',
  702: 'The display’s watchdog ended the kernel: give it less work.',
  710: 'An assertion in the kernel failed. The output names it.',
  716: 'A pointer is not a multiple of its type’s size, as where a float4 begins at an odd float.',
  717: OUT_OF_BOUNDS,
  719: OUT_OF_BOUNDS,
  803: 'The driver’s library and its kernel module differ, as after an update: restart the machine.',
};

export function callError({ call, status }: CallFailure, subject?: string): ClscopeError {
  const [name, meaning] = status > 0 ? cudaAddon().describeStatus(status) : [];
  const told = name ? `${name} (${status}), ${meaning}` : `status ${status}`;
  return new ClscopeError({
    kind: 'opencl',
    message: `${call.replace(/_v\d$/, '')} failed${subject ? ` for ${subject}` : ''}: ${told}.`,
    hint: LIKELY_CAUSES[status],
  });
}
