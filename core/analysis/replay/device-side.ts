import { median } from '../../base/quantiles.ts';
import { sortRows } from '../../base/sorted-rows.ts';
import { type CommandRow, isSynchronisation, NONE, TypeCode } from '../../trace/model.ts';
import { deviceIndexOfQueues, doneAt, inOrderFlags, NEGLIGIBLE_OVERLAP } from '../commands.ts';
import type { Groundwork } from '../groundwork.ts';
import type { Scope } from '../scope.ts';
import type { Change } from './change.ts';

/** A longer delay before a start is not the cost of a launch, and stays wherever the command moves. */
const LONGEST_LAUNCH_NS = 1_000_000;
const SAMPLES = 128;
const ENGINES = 3;

/** Columns as long as the trace, which the replays of its processes share. */
export interface Scratch {
  /** When each command is done in the replay; NaN until that is known. */
  done: Float64Array;
  /** By how much the call that enqueued it has moved; NaN until that is known. */
  shift: Float64Array;
}

/** The commands of one process in a replay. They must be started in the order in which they did start. */
export class DeviceSide {
  lastDone = -Infinity;
  /** For each queue, the latest end so far. */
  readonly queueDone: Float64Array;
  private readonly byEnd: Uint32Array;
  private ended = 0;
  private readonly engineOfQueue: Int32Array;
  /** For each engine, the latest end of the commands that have ended: as it was, and in the replay. */
  private readonly engineWas: Float64Array;
  private readonly engineIs: Float64Array;
  private readonly isOneEngine: boolean;
  private readonly inOrder: Uint8Array;
  private readonly previous: Int32Array;
  private readonly backToBackNs: number;
  private readonly fromIdleNs: number;
  private was = 0;
  private is = 0;

  constructor(
    private readonly groundwork: Groundwork,
    private readonly scope: Scope,
    private readonly change: Change,
    private readonly scratch: Scratch,
  ) {
    const { trace, occupancy } = groundwork;
    this.byEnd = scope.byStart.slice();
    sortRows(this.byEnd, trace.commands.end);
    this.engineOfQueue = deviceIndexOfQueues(trace).map((device) => (device + 1) * ENGINES);
    this.engineWas = new Float64Array((trace.devices.length + 1) * ENGINES).fill(-Infinity);
    this.engineIs = this.engineWas.slice();
    // Overlap that the device never showed is not assumed, nor any that a wait of the host prevented.
    this.isOneEngine =
      !!(change.unblocked ?? change.dropped) ||
      (occupancy.overlapNs ?? 0) <= occupancy.working.totalNs * NEGLIGIBLE_OVERLAP;
    this.inOrder = inOrderFlags(trace);
    this.previous = new Int32Array(trace.queues.length).fill(NONE);
    this.queueDone = new Float64Array(trace.queues.length).fill(-Infinity);
    [this.backToBackNs, this.fromIdleNs] = this.typicalDelays();
  }

  /** Before a command that was enqueued while another ran, and before one that found the device idle. */
  private typicalDelays(): number[] {
    const { commands } = this.groundwork.trace;
    const { byStart, queuedAt } = this.scope;
    const [busy, idle]: number[][] = [[], []];
    // A stride that is odd and varies does not fall in step with the program's loop.
    for (let place = 1, turn = 0; place < byStart.length; turn++) {
      const [row, freeAt] = [byStart[place], doneAt(commands, byStart[place - 1])];
      const delayNs = commands.start[row] - Math.max(freeAt, queuedAt[row]);
      if (delayNs >= 0) (queuedAt[row] < freeAt ? busy : idle).push(delayNs);
      place += 1 + Math.floor(((byStart.length / SAMPLES) * (turn % 7)) / 6);
    }
    return [busy, idle].map((delays) => (delays.length > 2 ? median(delays) : Infinity));
  }

  private engineOf(row: CommandRow): number {
    const { type, queue } = this.groundwork.trace.commands;
    const first = this.engineOfQueue[queue[row]];
    if (this.isOneEngine) return first;
    return first + (type[row] === TypeCode.write ? 1 : type[row] === TypeCode.read ? 2 : 0);
  }

  private passEndsUntil(time: number, hostShift: number): void {
    const { commands } = this.groundwork.trace;
    const { done } = this.scratch;
    for (; this.ended < this.byEnd.length; this.ended++) {
      const row = this.byEnd[this.ended];
      if (commands.end[row] > time || Number.isNaN(done[row])) break;
      // The host completes a user event, at its own pace.
      if (commands.queue[row] === NONE) done[row] = commands.end[row] + hostShift;
      else if (!isSynchronisation(commands.type[row]) && doneAt(commands, row) <= time) {
        const engine = this.engineOf(row);
        this.engineWas[engine] = Math.max(this.engineWas[engine], doneAt(commands, row));
        this.engineIs[engine] = Math.max(this.engineIs[engine], done[row]);
      }
    }
  }

  /** Stamps may cross, and a command that overlapped the one before it still may. */
  private follow(before: CommandRow, start: number): void {
    const { trace, starts } = this.groundwork;
    while (before !== NONE && Number.isNaN(trace.commands.end[before]))
      before = starts.cause[before];
    if (before === NONE || Number.isNaN(this.scratch.done[before])) return;
    const overlapNs = Math.max(0, doneAt(trace.commands, before) - start);
    this.was = Math.max(this.was, doneAt(trace.commands, before) - overlapNs);
    this.is = Math.max(this.is, this.scratch.done[before] - overlapNs);
  }

  start(row: CommandRow, hostShift: number, isDropped: boolean): void {
    const { change, scratch, groundwork } = this;
    const { commands } = groundwork.trace;
    const [queue, start] = [commands.queue[row], commands.start[row]];
    this.passEndsUntil(start, hostShift);
    if (queue === NONE) {
      scratch.done[row] = commands.end[row] + hostShift;
      return;
    }

    this.was = this.is = -Infinity;
    this.follow(groundwork.starts.cause[row], start);
    if (this.inOrder[queue]) this.follow(this.previous[queue], start);
    const { starts, values } = commands.waitsFor;
    for (let at = starts[row]; at < starts[row + 1]; at++) this.follow(values[at], start);
    if (!isSynchronisation(commands.type[row])) {
      const engine = this.engineOf(row);
      this.was = Math.max(this.was, this.engineWas[engine]);
      if (!change.sideBySide) this.is = Math.max(this.is, this.engineIs[engine]);
    }

    const known = this.scope.queuedAt[row];
    const queued = known < start ? known : start;
    const readyAt = Math.max(queued, this.was);
    const delayNs = isDropped ? 0 : start - readyAt - (change.cut?.within(readyAt, start) ?? 0);
    // Only the later of the two shows its delay. The other's is what is typical, if that fits.
    const mayMove = delayNs <= LONGEST_LAUNCH_NS && !isDropped;
    const afterHost =
      queued < readyAt && mayMove
        ? Math.min(
            start - queued,
            this.fromIdleNs,
            LONGEST_LAUNCH_NS,
            change.cut ? delayNs : Infinity,
          )
        : delayNs;
    const afterOthers =
      this.was < readyAt && mayMove ? Math.min(delayNs, this.backToBackNs) : delayNs;
    const shift = Number.isNaN(scratch.shift[row]) ? hostShift : scratch.shift[row];
    const begins = Math.max(queued + shift + afterHost, this.is + afterOthers);
    const share = isDropped ? 0 : (change.scale?.(row) ?? 1);
    const done = begins + (doneAt(commands, row) - start) * share;

    scratch.done[row] = done;
    this.previous[queue] = row;
    if (done > this.queueDone[queue]) this.queueDone[queue] = done;
    if (done > this.lastDone) this.lastDone = done;
  }
}
