import type { CaptureEvent, EnqueuedBatch } from '#core/capture/events.ts';
import type { CommandColumns, NativeBatch } from './addon.ts';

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

/** `first` is the number of commands that earlier batches held. */
export function captureEvents(
  batch: NativeBatch,
  commands: CommandColumns,
  first: number,
): CaptureEvent[] {
  const events: CaptureEvent[] = [];
  if (batch.callStart.length > 0) events.push(enqueuedBatch(commands, first, batch));
  if (batch.finished.command.length > 0) events.push({ kind: 'finished', ...batch.finished });
  const calls = batch.calls.shape.length;
  if (calls > 0) {
    const waitsFor = { starts: new Uint32Array(calls + 1), values: new Uint32Array() };
    events.push({ kind: 'calls', ...batch.calls, thread: new Uint16Array(calls), waitsFor });
  }
  return events;
}
