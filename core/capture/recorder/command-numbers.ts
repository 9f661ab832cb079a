import { NONE } from '../../trace/model.ts';
import { DamagedRecord } from './records.ts';

/**
 * From a process's own numbers for its commands to the trace's. They differ by an amount that
 * changes only when another process gets a turn, so this holds an entry a run, not one a command.
 */
export class CommandNumbers {
  count = 0;
  private readonly runStarts: number[] = [];
  /** NaN for a run of numbers that stand for no command. */
  private readonly runShifts: number[] = [];

  /** NONE for a number that stands for no command. */
  add(inTrace: number): void {
    const shift = inTrace === NONE ? NaN : inTrace - this.count;
    if (shift !== this.runShifts.at(-1)) {
      this.runStarts.push(this.count);
      this.runShifts.push(shift);
    }
    this.count++;
  }

  inTrace(own: number): number {
    let low = 0;
    for (let high = this.runStarts.length - 1; low < high;) {
      const middle = (low + high + 1) >>> 1;
      if (this.runStarts[middle] <= own) low = middle;
      else high = middle - 1;
    }
    const number = own + this.runShifts[low];
    if (own >= this.count || Number.isNaN(number)) throw new DamagedRecord();
    return number;
  }
}
