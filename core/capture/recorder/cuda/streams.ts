import { StreamOrder } from '../../../trace/stream-order.ts';
import type { Batches } from '../batches.ts';

/** `queue` is CUPTI's number for the stream. */
export interface StreamCommand {
  id: number;
  queue: number;
  end: number;
}

interface Context {
  device: number;
  defaultStream: number;
  streams: Set<number>;
  /** The blocking streams that were used since the default stream last was. */
  unjoined: Set<number>;
}

/** One process's contexts and streams, with the waits that the default stream implies. */
export class Streams {
  readonly order = new StreamOrder<StreamCommand>();
  private readonly contexts = new Map<number, Context>();
  /** The context of each stream that takes turns with its default one. */
  private readonly blocking = new Map<number, number>();
  private readonly queues = new Map<number, number>();

  constructor(
    private readonly batches: Batches,
    private readonly process: () => number,
  ) {}

  addContext(id: number, device: number, defaultStream: number): void {
    this.contexts.set(id, { device, defaultStream, streams: new Set(), unjoined: new Set() });
  }

  get hasContext(): boolean {
    return this.contexts.size > 0;
  }

  addBlocking(stream: number, context: number): void {
    this.blocking.set(stream, context);
  }

  streamsOf(context: number): ReadonlySet<number> {
    return this.contextOf(context).streams;
  }

  /** Its number in the trace. Work with no call has no place in its stream's order, and is kept apart. */
  queueOf(contextId: number, stream: number, hasCall: boolean): number {
    const key = hasCall ? stream : -1 - stream;
    const known = this.queues.get(key);
    if (known !== undefined) return known;
    const { device, defaultStream, streams } = this.contextOf(contextId);
    const name = `${stream === defaultStream ? 'default stream' : `stream ${stream}`}${hasCall ? '' : ', no call seen'}`;
    const facts = {
      device,
      name,
      outOfOrder: !hasCall,
      outOfOrderAsked: false,
      process: this.process(),
    };
    const queue = this.batches.describe('queues', (id) => ({
      id,
      ...facts,
      ...(!hasCall && { orderUnknown: true }),
    }));
    this.queues.set(key, queue);
    streams.add(stream);
    return queue;
  }

  /** To be called before anything is done on a stream. */
  use(contextId: number, stream: number): void {
    const { order } = this;
    const owner = this.blocking.get(stream);
    const { defaultStream, unjoined } = this.contextOf(owner ?? contextId);
    if (stream === defaultStream) {
      for (const other of unjoined) order.hold(stream, order.heldBy(other));
      unjoined.clear();
    } else if (owner !== undefined && !unjoined.has(stream)) {
      order.hold(stream, order.heldBy(defaultStream));
      unjoined.add(stream);
    }
  }

  /** A copy between two devices may run in a context that no call was made in. */
  private contextOf(id: number): Context {
    return this.contexts.get(id) ?? [...this.contexts.values()][0];
  }
}
