/** What a host call does to order work. An `event` is any number that its record and its waits share. */
export type StreamSync =
  | { kind: 'record'; queue: number; event: number }
  | { kind: 'queue-waits'; queue: number; event: number }
  | { kind: 'event'; event: number }
  | { kind: 'queue'; queue: number }
  /** Without `queues`, all of the process's. */
  | { kind: 'device'; queues?: ReadonlySet<number> };

/** A device's clock is aligned to the host's only roughly. */
export const CLOCK_SLACK_NS = 20_000;

/** Follows one process's in-order streams and their events, and so gives its wait lists. */
export class StreamOrder<Command extends { queue: number }> {
  private readonly newest = new Map<number, Command>();
  /** What each queue's next command has to wait for on other queues. */
  private readonly pending = new Map<number, Set<Command>>();
  private readonly events = new Map<number, Command[]>();

  /** What has to end before the queue's next command can start. */
  heldBy(queue: number): Command[] {
    const newest = this.newest.get(queue);
    return [...(newest ? [newest] : []), ...(this.pending.get(queue) ?? [])];
  }

  hold(queue: number, commands: Command[]): void {
    const awaited = this.pending.get(queue) ?? new Set();
    for (const command of commands) if (command.queue !== queue) awaited.add(command);
    this.pending.set(queue, awaited);
  }

  /** Gives what it waits for on other queues. */
  enqueue(command: Command): Iterable<Command> | undefined {
    const awaited = this.pending.get(command.queue);
    this.pending.delete(command.queue);
    this.newest.set(command.queue, command);
    return awaited;
  }

  /** Gives what the host waits for in that call. */
  apply(sync: StreamSync): Command[] {
    switch (sync.kind) {
      case 'record':
        this.events.set(sync.event, this.heldBy(sync.queue));
        return [];
      case 'queue-waits':
        this.hold(sync.queue, this.events.get(sync.event) ?? []);
        return [];
      case 'event':
        return this.events.get(sync.event) ?? [];
      case 'queue':
        return this.heldBy(sync.queue);
      case 'device':
        return [...this.newest.values()].filter(({ queue }) => sync.queues?.has(queue) ?? true);
    }
  }
}
