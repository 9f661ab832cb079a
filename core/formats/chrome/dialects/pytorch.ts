/** CUDA timelines from PyTorch's profiler: a stream is a queue, and a memcpy is a transfer. */
import type { CommandType } from '../../../trace/model.ts';
import { SlicesByLink, type CommandKind, type Dialect } from '../imported.ts';
import type { SliceKind } from '../slices.ts';

/** In lower case, since older versions capitalise them. */
const DEVICE_CATEGORIES: Record<string, CommandType | undefined> = {
  kernel: 'kernel',
  gpu_memcpy: 'copy',
  memcpy: 'copy',
  gpu_memset: 'fill',
  memset: 'fill',
};
const HOST_CATEGORIES = [
  'cuda_runtime',
  'cuda_driver',
  'runtime',
  'cpu_op',
  'operator',
  'user_annotation',
  'python_function',
];
const LAUNCH_CATEGORIES = HOST_CATEGORIES.slice(0, 3);

function commandKind({ name, category, range }: SliceKind): CommandKind | null {
  const type = Object.hasOwn(DEVICE_CATEGORIES, category.toLowerCase())
    ? DEVICE_CATEGORIES[category.toLowerCase()]
    : undefined;
  if (type !== 'copy') return type ? { type, name, range } : null;
  const direction = name.includes('HtoD') ? 'write' : name.includes('DtoH') ? 'read' : 'copy';
  const hostMemory = name.includes('Pageable')
    ? 'pageable'
    : name.includes('Pinned')
      ? 'pinned'
      : undefined;
  return { type: direction, name, hostMemory };
}

export const pytorch: Dialect = {
  recognises: ({ kinds }) =>
    kinds.some(
      ({ category, range }) =>
        ['cuda_runtime', 'cpu_op', 'gpu_memcpy', 'gpu_memset'].includes(category) || range,
    ),

  convert(slices, into) {
    const { kind, track, link } = slices.table.columns;
    const commandKinds = slices.kinds.map(commandKind);
    const launches = new SlicesByLink();
    let leftOut = 0;
    for (let slice = 0; slice < slices.table.count; slice++) {
      if (commandKinds[kind[slice]]) continue;
      const { name, category } = slices.kinds[kind[slice]];
      if (!HOST_CATEGORIES.includes(category.toLowerCase())) leftOut++;
      else into.calls.push({ slice, name, kind: name.endsWith('Synchronize') ? 'wait' : 'other' });
      if (LAUNCH_CATEGORIES.includes(category.toLowerCase())) launches.set('', link[slice], slice);
    }
    for (let slice = 0; slice < slices.table.count; slice++) {
      const command = commandKinds[kind[slice]];
      if (!command) continue;
      const { pid, tid } = slices.tracks[track[slice]];
      const queue = into.queue(`${pid} ${tid}`, () => ({
        device: into.device(pid, () => ({
          name: slices.deviceNames.get(pid) ?? slices.processLabels.get(pid) ?? `GPU ${pid}`,
          type: 'gpu',
        })),
        outOfOrder: false,
        name: tid.startsWith('stream') ? tid : `stream ${tid}`,
      }));
      into.commands.push({ slice, kind: command, queue, call: launches.get('', link[slice]) });
    }
    into.warn(
      'import-limits',
      'No waits between streams and no buffers are read from PyTorch’s traces, so dependencies and hazards are unknown.',
    );
    if (leftOut > 0)
      into.warn(
        'import-annotations',
        `Slices that are neither GPU work nor host calls, such as the profiler’s own, were left out: ${leftOut}.`,
      );
  },
};
