import type { Operation, PlanCommand, PlanQueue } from '../plan/model.ts';
import { NONE } from '../../trace/model.ts';
import type { Schedule } from './ordering.ts';

export const NO_WAITS: readonly number[] = Object.freeze([]);

/** Collects a plan's commands, makes its queues as they are first used, and states its flushes. */
export class ScheduleBuilder implements Schedule {
  readonly queues: PlanQueue[] = [];
  readonly commands: PlanCommand[] = [];
  private readonly queueAt: number[][] = [];
  /** For each queue, the latest command that is known to have been flushed. */
  private readonly flushedUpTo: number[] = [];

  /** For each step, the command that it became. */
  readonly commandOf: Uint32Array;

  constructor(stepCount: number) {
    this.commandOf = new Uint32Array(stepCount);
  }

  /** The index of a device's queue number `slot`. */
  queue(device: number, slot: number, kind: Omit<PlanQueue, 'device'>): number {
    return ((this.queueAt[device] ??= [])[slot] ??= this.queues.push({ device, ...kind }) - 1);
  }

  add(
    operation: Operation,
    queue: number,
    waitsFor: readonly number[],
    then?: PlanCommand['then'],
  ): number {
    for (const awaited of waitsFor) {
      if (this.commands[awaited].queue !== queue) this.flush(awaited);
    }
    const index = this.commands.length;
    this.commands.push({
      operation,
      queue,
      waitsFor: waitsFor.length > 0 ? waitsFor : NO_WAITS,
      then,
    });
    if (then) this.flushedUpTo[queue] = index;
    return index;
  }

  /** OpenCL lets a command wait for ever on an event whose own queue was never flushed. */
  private flush(index: number): void {
    const command = this.commands[index];
    if (command.queue === NONE || index <= (this.flushedUpTo[command.queue] ?? NONE)) return;
    command.then = 'flush';
    this.flushedUpTo[command.queue] = index;
  }
}
