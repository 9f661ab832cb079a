/** What the tooltip and the Selection panel both say. */
import { outOfOrderGranted } from '#core/analysis/blind-spots.ts';
import type { Analysis } from '#core/analysis/model.ts';
import { shareOfRun } from '#core/analysis/summary.ts';
import { formatTransferRate, transferRate } from '#core/analysis/transfer.ts';
import { formatBytes, formatCount, formatDuration, formatPercent } from '#core/base/units.ts';
import { stagesOf, type Stage } from '#core/timeline/stages.ts';
import type { CommandRow, HostCallKind, Trace } from '#core/trace/model.ts';
import type { Fact } from '../../components/layout.tsx';

export const STAGE_LABELS: Record<Stage['name'], string> = {
  queued: 'Queued',
  submitted: 'Submitted',
  running: 'Running',
  children: 'Children',
};

export const CALL_MEANINGS: Record<HostCallKind, string> = {
  enqueue: 'Enqueues a command, and does not wait for it.',
  'blocking-enqueue': 'Enqueues a command, and waits until it has finished.',
  finish: 'Waits until all that the queue holds has finished.',
  wait: 'Waits until the listed commands have finished.',
  flush: 'Hands the queue’s commands to the device.',
  build: 'Compiles a program.',
  untimed: 'clscope restores the buffers between two repeats. This is part of neither.',
  other: 'A call on the host.',
  setup: 'Finds devices, or makes a context, a queue or a kernel.',
  allocate: 'Makes a buffer or an image.',
  release: 'Gives up an object, which the driver may then free.',
  query: 'Asks the driver about an object.',
  'all-ranks': 'Waits until every rank has made this call.',
  'other-ranks': 'Waits for a message to or from other ranks.',
};

export function stageFacts({ commands }: Trace, row: CommandRow): Fact[] {
  return stagesOf(commands, row).map(({ name, start, end }) => [
    STAGE_LABELS[name],
    formatDuration(end - start),
  ]);
}

export function transferFacts(trace: Trace, row: CommandRow): Fact[] {
  const bytes = trace.commands.bytes[row];
  const rate = transferRate(trace, row);
  if (Number.isNaN(bytes)) return [];
  const size: Fact = ['Size', formatBytes(bytes)];
  return rate === null ? [size] : [size, ['Rate', formatTransferRate(rate)]];
}

export function formatSizes(sizes: number[]): string {
  return sizes.map(formatCount).join(' × ');
}

export function callDuration({ hostCalls }: Trace, call: number): string {
  const ns = hostCalls.end[call] - hostCalls.start[call];
  return Number.isNaN(ns) ? 'Never returned' : formatDuration(ns);
}

export function orderName(outOfOrder: boolean | undefined): string {
  if (outOfOrder === undefined) return 'unknown';
  return outOfOrder ? 'out-of-order' : 'in-order';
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
  const granted = outOfOrderGranted(trace.queues[queue]);
  const use = analysis?.queues[queue];
  if (granted === undefined)
    return {
      text: use?.outOfOrderObserved ? 'ran out of order' : 'order unknown',
      disappointing: false,
    };
  if (!granted && trace.queues[queue].outOfOrderAsked)
    return { text: 'out-of-order refused', disappointing: true };
  return granted && use && use.commandCount > 1 && use.outOfOrderObserved === false
    ? { text: 'out-of-order, ran in order', disappointing: true }
    : { text: orderName(granted), disappointing: false };
}

export function queueFacts(
  trace: Trace,
  analysis: Analysis | null,
  queue: number,
): (Fact | false)[] {
  const { outOfOrderAsked, device: id } = trace.queues[queue];
  const device = trace.devices.find((device) => device.id === id);
  const use = analysis?.queues[queue];
  const busyShare = analysis && shareOfRun(analysis, use?.busyNs);
  return [
    !!device && ['Device', device.name],
    ['Asked', orderName(outOfOrderAsked)],
    ['Granted', orderName(outOfOrderGranted(trace.queues[queue]))],
    !!use && ['Observed', orderName(use.outOfOrderObserved)],
    !!use && ['Commands', formatCount(use.commandCount)],
    !!use && ['Busy', `${formatDuration(use.busyNs)} (${formatPercent(busyShare)})`],
    device?.timing === 'host' && [
      'Timing',
      'By the host’s clock: the driver’s stamps were unusable',
    ],
  ];
}
