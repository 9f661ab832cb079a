import { queueLabel } from '#core/analysis/commands.ts';
import type { Analysis } from '#core/analysis/model.ts';
import type { Trace } from '#core/trace/model.ts';
import type { Track } from './layout.ts';

export function trackTitle(trace: Trace, { kind, number }: Track): string {
  switch (kind) {
    case 'thread':
      return trace.threads.length === 1 ? 'host' : `host · ${trace.threads[number].name}`;
    case 'queue':
      return queueLabel(trace, number);
    case 'user':
      return 'user events';
    case 'device':
      return trace.devices[number].name;
  }
}

export function isHostTimed({ devices, queues }: Trace, queue: number): boolean {
  return devices.find(({ id }) => id === queues[queue].device)?.timing === 'host';
}

/** A queue's order in a few words, and whether it is less than what was asked for. */
export function orderNote(
  trace: Trace,
  analysis: Analysis | null,
  queue: number,
): { text: string; disappointing: boolean } {
  const { outOfOrder, outOfOrderAsked } = trace.queues[queue];
  const use = analysis?.queues[queue];
  if (!outOfOrder) {
    return outOfOrderAsked
      ? { text: 'out-of-order refused', disappointing: true }
      : { text: 'in-order', disappointing: false };
  }
  return use && use.commandCount > 1 && !use.outOfOrderObserved
    ? { text: 'out-of-order, ran in order', disappointing: true }
    : { text: 'out-of-order', disappointing: false };
}
