import type { CommandRecord } from '../trace/builder.ts';
import type { RawTables } from './raw-tables.ts';
import type { DeviceClock } from './clock-trust.ts';
import type { Finishes } from './finishes.ts';
import { isSynchronisation, NONE, StatusCode } from '../trace/model.ts';
import type { WarningTally } from '../trace/warnings.ts';

/** Well beyond the error of mapping one clock to the other. */
const LATE_QUEUED_NS = 200_000;

/** Gives captured commands their status and their times on the host's clock, in row order. */
export class CommandTiming {
  private readonly failed: Uint8Array;
  private readonly impossible: Uint8Array;
  /** Each command's end, which bounds the start of a host-timed command that waits for it. */
  private readonly ends: Float64Array;
  private readonly queueEnds: Float64Array;
  private row = 0;
  private readonly where = (): string => `command ${this.row}`;

  constructor(
    private readonly captured: RawTables,
    private readonly clocks: DeviceClock[],
    private readonly finishes: Finishes,
    private readonly falselyFailed: ReadonlySet<number>,
    private readonly originNs: number,
    private readonly tally: WarningTally,
  ) {
    const { count } = captured.commands;
    this.failed = new Uint8Array(count);
    this.impossible = new Uint8Array(count);
    this.ends = new Float64Array(clocks.every(({ trusted }) => trusted) ? 0 : count);
    this.queueEnds = new Float64Array(captured.queues.length);
    for (const clock of clocks)
      if (clock.trusted)
        for (const row of clock.fit?.impossibleRows ?? []) this.impossible[row] = 1;
  }

  fill(record: CommandRecord, row: number): void {
    this.row = row;
    const { columns } = this.captured.commands;
    record.queued = record.submit = record.start = record.end = record.complete = NaN;
    record.status = this.statusOf(row);
    if (record.status !== StatusCode.complete) return;

    const queue = columns.queue[row];
    const clock = queue === NONE ? null : this.clocks[this.captured.deviceOf(queue)];
    if (clock?.trusted) this.fillFromDevice(record, row, clock);
    else this.fillFromHost(record, row, queue);
    if (row < this.ends.length) this.ends[row] = record.end;
  }

  /** Drivers report a command behind a failed one as complete, or never report it at all. */
  private statusOf(row: number): number {
    const { columns, listStarts, listValues } = this.captured.commands;
    const isDoubted = columns.status[row] === StatusCode.failed && this.falselyFailed.has(row);
    let status: number = isDoubted ? StatusCode.unfinished : columns.status[row];
    for (let at = listStarts[row]; at < listStarts[row + 1]; at++)
      if (this.failed[listValues[at]]) status = StatusCode.failed;
    if (isDoubted && status !== StatusCode.failed) {
      this.tally.note(
        'fate-unknown',
        `After a fault the driver gave status ${this.captured.firstError?.status} for every command that had not been seen to finish, so it is unknown whether they did`,
        this.where,
      );
    }
    this.failed[row] = status === StatusCode.failed ? 1 : 0;
    return status;
  }

  private fillFromDevice(
    record: CommandRecord,
    row: number,
    { fit }: DeviceClock & { trusted: true },
  ): void {
    const { queued, submit, start, end, complete } = this.captured.commands.columns;
    if (this.impossible[row]) {
      this.tally.note(
        'impossible-stamps',
        'Timestamps lay outside the time between the enqueue and the finish, and were dropped',
        this.where,
      );
      return;
    }
    if (Number.isNaN(start[row]) && Number.isNaN(end[row])) {
      const what = isSynchronisation(record.type) ? 'a marker or a barrier' : 'a command';
      this.tally.note(
        isSynchronisation(record.type) ? 'untimed-synchronisation' : 'zero-stamps',
        `The driver gave ${what} no timestamps, so it has no times`,
        this.where,
      );
    } else if (Number.isNaN(queued[row])) {
      this.tally.note('zero-queued', 'The driver gave 0 for QUEUED, which was dropped', this.where);
    }
    if (!fit) {
      if (end[row] < start[row])
        this.tally.note(
          'end-before-start',
          'END was before START, so both were dropped',
          this.where,
        );
      return;
    }
    const offset = Math.ceil(fit.offset) - this.originNs;
    record.queued = offset + Math.round(queued[row] * fit.rate);
    record.submit = offset + Math.round(submit[row] * fit.rate);
    record.start = offset + Math.round(start[row] * fit.rate);
    record.end = offset + Math.round(end[row] * fit.rate);
    if (complete[row] > end[row]) record.complete = offset + Math.round(complete[row] * fit.rate);
    // Such a command took no part in the fit, so nothing vouches for the rest of its stamps.
    if (!(start[row] <= end[row])) record.queued = record.submit = NaN;
    if (record.submit < 0) record.submit = NaN;
    this.mendLateQueued(record, row);
  }

  /** NVIDIA stamps a command behind a user event only once that is set, as if the host were late. */
  private mendLateQueued(record: CommandRecord, row: number): void {
    const { callStart, callEnd } = this.captured.commands.columns;
    if (!(record.queued > callEnd[row] - this.originNs + LATE_QUEUED_NS)) return;
    record.queued = Math.round(callStart[row] - this.originNs);
    this.tally.note(
      'late-queued',
      'QUEUED was stamped after the enqueue had returned, so the time of that call stands in',
      this.where,
    );
  }

  /** From when nothing held it back any more until the host first knew that it had finished. */
  private fillFromHost(record: CommandRecord, row: number, queue: number): void {
    const { columns, listStarts, listValues } = this.captured.commands;
    record.queued = record.start = Math.round(columns.callStart[row] - this.originNs);
    for (let at = listStarts[row]; at < listStarts[row + 1]; at++) {
      if (this.ends[listValues[at]] > record.start) record.start = this.ends[listValues[at]];
    }
    const inOrder = queue !== NONE && !this.captured.queues[queue].outOfOrder;
    if (inOrder) record.start = Math.max(record.start, this.queueEnds[queue]);
    record.end = Math.max(
      record.start,
      Math.round(
        Math.min(columns.seenAt[row], this.finishes.returnAfter(queue, columns.callStart[row])) -
          this.originNs,
      ),
    );
    if (inOrder) this.queueEnds[queue] = record.end;
  }
}
