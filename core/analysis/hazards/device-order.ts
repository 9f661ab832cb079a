import {
  type CommandRow,
  type CommandTable,
  NONE,
  type Trace,
  TypeCode,
} from '../../trace/model.ts';
import { inOrderFlags, waitsForWholeQueue } from '../commands.ts';
import { RowHeap } from './row-heap.ts';

/** No known method answers reachability in any graph in n log n, so searching has an allowance. */
const STEPS_AT_FIRST = 4_000_000;
const STEPS_PER_QUESTION = 24;

const PROOF_BITS = 16;

/**
 * Recent answers of "yes". They end the search early when many commands follow one, as the readers of
 * a table follow its upload. A place is a row, or an in-order queue from some row on.
 */
class Proofs {
  private readonly earlier = new Int32Array(1 << PROOF_BITS).fill(NONE);
  private readonly place = new Int32Array(1 << PROOF_BITS);
  private readonly fromRow = new Int32Array(1 << PROOF_BITS);

  private slot(earlier: CommandRow, place: number): number {
    return Math.imul(Math.imul(earlier, 0x85ebca6b) + place, 0x9e3779b1) >>> (32 - PROOF_BITS);
  }

  has(earlier: CommandRow, place: number, row: CommandRow): boolean {
    const at = this.slot(earlier, place);
    return this.earlier[at] === earlier && this.place[at] === place && this.fromRow[at] <= row;
  }

  add(earlier: CommandRow, place: number, row: CommandRow): void {
    if (this.has(earlier, place, row)) return;
    const at = this.slot(earlier, place);
    this.earlier[at] = earlier;
    this.place[at] = place;
    this.fromRow[at] = row;
  }
}

/**
 * Tells whether wait lists, in-order queues, markers and barriers put one command before another.
 * It searches backwards from the later one, newest row first, and no further than the earlier one;
 * the next question about the same later command resumes that search.
 */
export class DeviceOrder {
  private readonly commands: CommandTable;
  private readonly inOrder: Uint8Array;
  /** For each row: the barrier before it on its queue. */
  private readonly barrier: Int32Array;
  /** For each row: the nearest before it on its queue that waits for something off that queue. */
  private readonly junction: Int32Array;
  /** For each row, and for each queue: 1 more than the row whose search last reached it. */
  private readonly rowReachedBy: Uint32Array;
  private readonly queueReachedBy: Uint32Array;
  /** For each queue reached: this row and all before it on the queue precede the subject. */
  private readonly reachedUpTo: Int32Array;
  private readonly frontier: RowHeap;
  private readonly proofs = new Proofs();
  private subject = NONE;
  private sought = NONE;
  private proven = false;
  private steps: number;

  constructor(trace: Trace) {
    const { commands, queues } = trace;
    const { starts, values } = commands.waitsFor;
    this.commands = commands;
    this.inOrder = inOrderFlags(trace);
    this.barrier = new Int32Array(commands.count);
    this.junction = new Int32Array(commands.count);
    this.rowReachedBy = new Uint32Array(commands.count);
    this.queueReachedBy = new Uint32Array(queues.length);
    this.reachedUpTo = new Int32Array(queues.length);
    this.frontier = new RowHeap(commands.count);
    this.steps = STEPS_AT_FIRST + 2 * values.length;

    const lastBarrier = new Int32Array(queues.length).fill(NONE);
    const lastJunction = new Int32Array(queues.length).fill(NONE);
    for (let row = 0; row < commands.count; row++) {
      const queue = commands.queue[row];
      if (queue === NONE) continue;
      this.barrier[row] = lastBarrier[queue];
      this.junction[row] = lastJunction[queue];
      if (commands.type[row] === TypeCode.barrier) lastBarrier[queue] = row;
      for (let at = starts[row]; at < starts[row + 1]; at++)
        if (commands.queue[values[at]] !== queue) lastJunction[queue] = row;
    }
  }

  /** Null where the allowance ran out first. `later` must never decrease from call to call. */
  precedes(earlier: CommandRow, later: CommandRow): boolean | null {
    this.steps += STEPS_PER_QUESTION;
    const place = this.placeOf(later);
    this.sought = earlier;
    this.proven = false;
    if (later !== this.subject) {
      this.subject = later;
      this.frontier.size = 0;
      this.reach(later);
    }
    while (!this.proven && !this.hasReached(earlier)) {
      if (this.frontier.size === 0 || this.frontier.top <= earlier) return false;
      if (this.steps <= 0) return null;
      this.expand(this.frontier.pop());
    }
    this.proofs.add(earlier, place, later);
    return true;
  }

  private placeOf(row: CommandRow): number {
    const queue = this.commands.queue[row];
    return queue !== NONE && this.inOrder[queue] ? ~queue : row;
  }

  private hasReachedQueueAt(queue: number, row: CommandRow): boolean {
    return this.queueReachedBy[queue] === this.subject + 1 && this.reachedUpTo[queue] >= row;
  }

  private hasReached(row: CommandRow): boolean {
    if (this.rowReachedBy[row] === this.subject + 1) return true;
    const queue = this.commands.queue[row];
    return queue !== NONE && this.hasReachedQueueAt(queue, row);
  }

  private reach(row: CommandRow): void {
    this.steps--;
    if (row === NONE || this.rowReachedBy[row] === this.subject + 1) return;
    this.rowReachedBy[row] = this.subject + 1;
    this.frontier.push(row);
    if (this.proofs.has(this.sought, this.placeOf(row), row)) this.proven = true;
    const queue = this.commands.queue[row];
    if (queue === NONE || this.hasReachedQueueAt(queue, row)) return;
    if (this.inOrder[queue] || waitsForWholeQueue(this.commands, row)) {
      this.queueReachedBy[queue] = this.subject + 1;
      this.reachedUpTo[queue] = row;
    }
  }

  private expand(row: CommandRow): void {
    const { starts, values } = this.commands.waitsFor;
    for (let at = starts[row]; at < starts[row + 1]; at++) this.reach(values[at]);
    const queue = this.commands.queue[row];
    if (queue !== NONE)
      this.reach((this.hasReachedQueueAt(queue, row) ? this.junction : this.barrier)[row]);
  }
}
