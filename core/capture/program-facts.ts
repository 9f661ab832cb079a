import type { TraceBuilder, TraceHeader } from '../trace/builder.ts';
import type { Dictionary } from '../trace/dictionary.ts';
import { NO_STACK } from '../trace/host-model.ts';
import { NONE } from '../trace/model.ts';
import { NamedRangeBuilder } from '../trace/named-ranges.ts';
import { noStacks } from '../trace/stacks.ts';
import type { Description, ResolvedStacks } from './events.ts';

function applyChanges<Entry extends { id: number }>(
  entries: Entry[],
  changes: (Partial<Entry> & { id: number })[] = [],
): void {
  for (const change of changes) entries[change.id] = { ...entries[change.id], ...change };
}

/** What only a recording tells: stacks, named ranges, CPU time, and facts that come late. */
export class ProgramFacts {
  private resolved: ResolvedStacks = { ...noStacks(), indices: new Uint32Array() };
  private readonly ranges = new NamedRangeBuilder();

  constructor(
    private readonly header: TraceHeader,
    private readonly dictionary: Dictionary,
  ) {}

  describe({ changes, stacks, ranges = [], builds = [], cpu }: Description): void {
    const { header, dictionary } = this;
    applyChanges(header.processes, changes?.processes);
    applyChanges(header.buffers, changes?.buffers);
    this.resolved = stacks ?? this.resolved;
    for (const build of builds) header.builds.push(build);
    for (const { name, domain, ...range } of ranges) {
      this.ranges.add({
        ...range,
        name: dictionary.nameIndex(name),
        domain: domain === undefined ? NONE : dictionary.nameIndex(domain),
      });
    }
    cpu?.thread.forEach((id, row) => {
      const thread = header.threads[id];
      const { at, ns } = thread.cpu ?? { at: [], ns: [] };
      if (at.length === 0) header.threads[id] = { ...thread, cpu: { at, ns } };
      if (cpu.at[row] < (at.at(-1) ?? 0)) return;
      at.push(cpu.at[row]);
      ns.push(cpu.ns[row]);
    });
  }

  /** A call has no stack until the source has resolved them. */
  stack(number: number): number {
    return number < this.resolved.indices.length ? this.resolved.indices[number] : NO_STACK;
  }

  addRanges(builder: TraceBuilder, originNs: number): void {
    const { count, columns } = this.ranges.table;
    const { thread, name, domain, start, end } = columns;
    for (let row = 0; row < count; row++) {
      builder.ranges.add({
        thread: thread[row],
        name: name[row],
        domain: domain[row],
        start: start[row] - originNs,
        end: end[row] - originNs,
      });
    }
  }

  /** The parts of the header that name stacks, or that go on growing. */
  tables(): Pick<TraceHeader, 'frames' | 'stacks' | 'buffers' | 'threads'> {
    const { frames, stacks } = this.resolved;
    const buffers = this.header.buffers.map(({ stack = NO_STACK, ...buffer }) =>
      this.stack(stack) === NO_STACK ? buffer : { ...buffer, stack: this.stack(stack) },
    );
    const threads = this.header.threads.map(({ cpu, ...thread }) =>
      cpu ? { ...thread, cpu: { at: [...cpu.at], ns: [...cpu.ns] } } : thread,
    );
    return { frames, stacks, buffers, threads };
  }
}
