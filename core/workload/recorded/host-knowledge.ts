import { CallCode, listAt, NONE, TypeCode, type Trace } from '../../trace/model.ts';

/** Which of a range's commands the host knows to have finished. They are numbered from its first. */
export class HostKnowledge {
  private readonly placeOfRow: Map<number, number>;
  /** For each command, those that its queue's order and its wait list put before it. */
  private readonly follows: number[][];
  private readonly isKnown: Uint8Array;

  constructor(
    private readonly trace: Trace,
    private readonly rows: number[],
  ) {
    const { commands, queues } = trace;
    this.placeOfRow = new Map(rows.map((row, place) => [row, place]));
    this.isKnown = new Uint8Array(rows.length);
    const states = queues.map(() => ({ gate: [] as number[], sinceFence: [] as number[] }));
    this.follows = rows.map((row, place) => {
      const [queue, type] = [commands.queue[row], commands.type[row]];
      const state = states[queue];
      const listed = listAt(commands.waitsFor, row);
      const isFence =
        listed.length === 0 && (type === TypeCode.marker || type === TypeCode.barrier);
      const fenced = isFence ? state.sinceFence.splice(0) : [];
      const earlier = [...state.gate, ...fenced, ...this.placesOf(listed)];
      state.sinceFence.push(place);
      if (!queues[queue].outOfOrder || type === TypeCode.barrier) state.gate = [place];
      return earlier;
    });
  }

  /**
   * What a wait names that was not known yet, and the downloads that finished before those. Only the
   * first `enqueued` commands count.
   */
  afterWait(call: number, enqueued: number): number[] {
    const named = this.namedBy(call, enqueued).filter((at) => at < enqueued && !this.isKnown[at]);
    const awaited = new Set(named);
    const pending = [...named];
    for (let place = pending.pop(); place !== undefined; place = pending.pop()) {
      if (this.isKnown[place]) continue;
      this.isKnown[place] = 1;
      const type = this.trace.commands.type[this.rows[place]];
      if (type === TypeCode.read || type === TypeCode.map) awaited.add(place);
      pending.push(...this.follows[place]);
    }
    return [...awaited].sort((a, b) => a - b);
  }

  private placesOf(rows: Iterable<number>): number[] {
    return [...rows].flatMap((row) => this.placeOfRow.get(row) ?? []);
  }

  private namedBy(call: number, enqueued: number): number[] {
    const { hostCalls, commands, queues } = this.trace;
    if (hostCalls.command[call] !== NONE) return this.placesOf([hostCalls.command[call]]);
    if (hostCalls.kind[call] === CallCode.wait)
      return this.placesOf(listAt(hostCalls.waitsFor, call));
    const queue = hostCalls.queue[call];
    const held: number[] = [];
    for (let place = enqueued - 1; place >= 0; place--) {
      if (commands.queue[this.rows[place]] !== queue) continue;
      held.push(place);
      if (!queues[queue].outOfOrder) break;
    }
    return held;
  }
}
