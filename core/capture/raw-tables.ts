import {
  STAMPS_PER_COMMAND,
  type CallBatch,
  type EnqueuedBatch,
  type FinishedBatch,
} from './events.ts';
import { GrowingTable } from '../trace/growing-table.ts';
import { checkLimit, TRACE_LIMITS } from '../trace/limits.ts';
import { NONE, StatusCode, type TraceQueue } from '../trace/model.ts';

const TWO_TO_32 = 2 ** 32;
const STAMP_NAMES = ['queued', 'submit', 'start', 'end', 'complete'] as const;
const START_STAMP = STAMP_NAMES.indexOf('start');

/**
 * A capture's rows as they arrived. Device stamps are held as differences from the first START
 * of their device, because NVIDIA's count from 1970 and are too large for a double to hold exactly.
 */
export class RawTables {
  readonly commands = new GrowingTable(
    {
      shape: Uint32Array,
      queue: Int32Array,
      thread: Uint16Array,
      blocking: Uint8Array,
      status: Uint8Array,
      callStart: Float64Array,
      callEnd: Float64Array,
      stack: Uint32Array,
      seenAt: Float64Array,
      queued: Float64Array,
      submit: Float64Array,
      start: Float64Array,
      end: Float64Array,
      complete: Float64Array,
    },
    Uint32Array,
  );
  readonly calls = new GrowingTable(
    {
      shape: Uint32Array,
      thread: Uint16Array,
      start: Float64Array,
      end: Float64Array,
      queue: Int32Array,
      stack: Uint32Array,
    },
    Uint32Array,
  );
  readonly queues: TraceQueue[] = [];
  readonly stampBases: ({ low: number; high: number } | undefined)[] = [];
  /** The first error status that a driver gave a command. */
  firstError: { command: number; status: number } | null = null;

  deviceOf(queue: number): number {
    return queue === NONE ? NONE : this.queues[queue].device;
  }

  addEnqueued(batch: EnqueuedBatch): void {
    checkLimit(this.commands.count + batch.shape.length, TRACE_LIMITS.commands, 'commands');
    const { starts, values } = batch.waitsFor;
    for (let i = 0; i < batch.shape.length; i++) {
      const row = this.commands.addRow();
      const { columns } = this.commands;
      columns.shape[row] = batch.shape[i];
      columns.queue[row] = batch.queue[i];
      columns.thread[row] = batch.thread[i];
      columns.blocking[row] = batch.blocking[i];
      columns.callStart[row] = batch.callStart[i];
      columns.callEnd[row] = batch.callEnd[i];
      if (batch.stack) columns.stack[row] = batch.stack[i];
      columns.status[row] = StatusCode.unfinished;
      columns.seenAt[row] = columns.queued[row] = columns.submit[row] = NaN;
      columns.start[row] = columns.end[row] = columns.complete[row] = NaN;
      for (let at = starts[i]; at < starts[i + 1]; at++) this.commands.addToList(values[at]);
    }
  }

  addFinished(batch: FinishedBatch): void {
    const { columns } = this.commands;
    const stampColumns = STAMP_NAMES.map((name) => columns[name]);
    // Reading halves spares a BigInt for each stamp. Every platform that Electron has is little-endian.
    const halves = new Uint32Array(
      batch.stamps.buffer,
      batch.stamps.byteOffset,
      batch.stamps.length * 2,
    );
    for (let i = 0; i < batch.command.length; i++) {
      const row = batch.command[i];
      if (row >= this.commands.count) continue;
      columns.seenAt[row] = batch.seenAt[i];
      if (columns.blocking[row] && Number.isNaN(columns.callEnd[row]))
        columns.callEnd[row] = batch.seenAt[i];
      if (batch.status[i] < 0) {
        columns.status[row] = StatusCode.failed;
        this.firstError ??= { command: row, status: batch.status[i] };
        continue;
      }
      columns.status[row] = StatusCode.complete;

      const device = this.deviceOf(columns.queue[row]);
      if (device === NONE) continue;
      const first = i * STAMPS_PER_COMMAND * 2;
      const startAt = first + START_STAMP * 2;
      if (halves[startAt] | halves[startAt + 1])
        this.stampBases[device] ??= { low: halves[startAt], high: halves[startAt + 1] };
      const base = this.stampBases[device];
      for (let stamp = 0; base && stamp < STAMPS_PER_COMMAND; stamp++) {
        const low = halves[first + stamp * 2];
        const high = halves[first + stamp * 2 + 1];
        if (low | high)
          stampColumns[stamp][row] = (high - base.high) * TWO_TO_32 + (low - base.low);
      }
    }
  }

  addCalls(batch: CallBatch): void {
    checkLimit(this.calls.count + batch.shape.length, TRACE_LIMITS.hostCalls, 'host calls');
    const { starts, values } = batch.waitsFor;
    for (let i = 0; i < batch.shape.length; i++) {
      const row = this.calls.addRow();
      const { columns } = this.calls;
      columns.shape[row] = batch.shape[i];
      columns.thread[row] = batch.thread[i];
      columns.start[row] = batch.start[i];
      columns.end[row] = batch.end[i];
      if (batch.stack) columns.stack[row] = batch.stack[i];
      columns.queue[row] = batch.queue[i];
      for (let at = starts[i]; at < starts[i + 1]; at++) this.calls.addToList(values[at]);
    }
  }
}
