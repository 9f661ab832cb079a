import { EventEmitter, once } from 'node:events';

/** Holds what a writer has made until a reader asks for it. */
export class Mailbox<Item> {
  private items: Item[] = [];
  private readonly changes = new EventEmitter().setMaxListeners(0);

  get size(): number {
    return this.items.length;
  }

  put(item: Item): void {
    this.items.push(item);
    this.changes.emit('put');
  }

  /** Waits for at least one item. Once aborted, it takes nothing and gives nothing. */
  async take(signal: AbortSignal, most = Infinity): Promise<Item[]> {
    while (this.items.length === 0 && !signal.aborted) await this.next('put', signal);
    if (signal.aborted) return [];
    const taken = this.items.splice(0, most);
    this.changes.emit('take');
    return taken;
  }

  async *each(signal: AbortSignal): AsyncGenerator<Item> {
    while (!signal.aborted) yield* await this.take(signal, 1);
  }

  /** For a writer that must not run ahead of the reader. */
  async roomBelow(size: number, signal: AbortSignal): Promise<void> {
    while (this.items.length >= size && !signal.aborted) await this.next('take', signal);
  }

  private async next(change: 'put' | 'take', signal: AbortSignal): Promise<void> {
    await once(this.changes, change, { signal }).catch(() => undefined);
  }
}
