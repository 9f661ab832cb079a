import type { CallShape } from './events.ts';
import type { RawTables } from './raw-tables.ts';

/** A queue's commands had ended when a clFinish returned, though the collector may look later. */
export class Finishes {
  private byQueue: { calls: number[]; next: number }[] | undefined;

  constructor(
    private readonly captured: RawTables,
    private readonly shapes: CallShape[],
  ) {}

  /** When the queue's first clFinish after `time` returned, or Infinity. Ask in order of time. */
  returnAfter(queue: number, time: number): number {
    const { start, end } = this.captured.calls.columns;
    const finishes = (this.byQueue ??= this.collect())[queue];
    if (!finishes) return Infinity;
    while (start[finishes.calls[finishes.next]] < time) finishes.next++;
    return finishes.next < finishes.calls.length ? end[finishes.calls[finishes.next]] : Infinity;
  }

  private collect(): { calls: number[]; next: number }[] {
    const { count, columns } = this.captured.calls;
    const byQueue = this.captured.queues.map(() => ({ calls: [] as number[], next: 0 }));
    for (let call = 0; call < count; call++) {
      const returned = !Number.isNaN(columns.end[call]);
      if (returned && this.shapes[columns.shape[call]].kind === 'finish')
        byQueue[columns.queue[call]]?.calls.push(call);
    }
    return byQueue;
  }
}
