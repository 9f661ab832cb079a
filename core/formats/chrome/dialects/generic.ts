import { COMMAND_TYPES } from '../../../trace/model.ts';
import type { CommandKind, Dialect } from '../imported.ts';
import { trackKey } from '../slices.ts';

/** Any other Chrome trace: each process is shown as a device, and each thread as a queue. */
export const generic: Pick<Dialect, 'convert'> = {
  convert(slices, into) {
    const { kind, track } = slices.table.columns;
    const kinds = slices.kinds.map(({ name, category }): CommandKind => ({
      name,
      type: COMMAND_TYPES.find((type) => type === category && type !== 'user') ?? 'other',
    }));
    const queues = new Map<number, number>();
    for (let slice = 0; slice < slices.table.count; slice++) {
      const place = slices.tracks[track[slice]];
      const queue =
        queues.get(track[slice]) ??
        into.queue(trackKey(place), () => ({
          device: into.device(place.pid, () => ({
            name: slices.processNames.get(place.pid) ?? `process ${place.pid}`.trim(),
          })),
          // Nothing in the file promises an order.
          outOfOrder: true,
          orderUnknown: true,
          process: into.process(place.pid),
          name: slices.threadNames.get(trackKey(place)) ?? `thread ${place.tid}`.trim(),
        }));
      queues.set(track[slice], queue);
      into.commands.push({ slice, kind: kinds[kind[slice]], queue });
    }
    into.warn(
      'import-limits',
      'This Chrome trace is from a tool that clscope does not know. Threads are shown as queues and slices as commands; their order, dependencies and buffers are unknown.',
    );
  },
};
