/** Joins what several traces say of their processes, devices, queues and the like. */
import { group, max, min } from 'd3';
import { inputError } from '../base/errors.ts';
import { blankHeader, type TraceHeader } from '../trace/builder.ts';
import { Dictionary } from '../trace/dictionary.ts';
import { mapHeaderTimes } from '../trace/header-times.ts';
import { checkLimit, TRACE_LIMITS } from '../trace/limits.ts';
import type { BufferAccess, Trace, TraceMeta, Warning } from '../trace/model.ts';
import { StackBuilder } from '../trace/stacks.ts';
import { listNumbers } from './warnings.ts';

export interface NamedTrace {
  /** Such as its file's name. */
  name: string;
  trace: Trace;
}

/** For each index into one trace's lists, the index into the merged trace's. */
export type Renumbering = Record<'names' | 'traits' | 'stacks' | 'queues' | 'threads', Uint32Array>;

/** Gives each trace ids that no other has. An id may be used without being listed. */
class Ids {
  private count = 0;

  ofNextTrace(): (id: number) => number {
    const ids = new Map<number, number>();
    return (id) => ids.get(id) ?? (ids.set(id, this.count), this.count++);
  }
}

export class HeaderMerger {
  readonly dictionary = new Dictionary();
  private readonly merged = blankHeader();
  private readonly stacks = new StackBuilder();
  private readonly ids = { process: new Ids(), device: new Ids(), buffer: new Ids() };
  private readonly metas: TraceMeta[] = [];

  add({ name, trace: given }: NamedTrace, shiftNs: number): Renumbering {
    const { merged, dictionary, ids } = this;
    const trace = { ...given, ...mapHeaderTimes(given, (time) => time + shiftNs) };
    const [processId, deviceId] = [ids.process.ofNextTrace(), ids.device.ofNextTrace()];
    const bufferId = ids.buffer.ofNextTrace();
    const processes = trace.processes.length > 0 ? trace.processes : [{ id: 0, name }];
    const sole = processes.length === 1 ? processes[0].id : undefined;
    const owner = ({ process = sole }: { process?: number }) =>
      process !== undefined && { process: processId(process) };
    const stacks = this.stacks.addAll(trace);

    for (const process of processes)
      merged.processes.push({ ...process, id: processId(process.id) });
    for (const device of trace.devices) merged.devices.push({ ...device, id: deviceId(device.id) });
    const queues = Uint32Array.from(trace.queues, (queue) => {
      const id = merged.queues.length;
      // An unnamed queue is called by its id, which its rank's own trace has as another.
      const name = queue.name ?? `queue ${queue.id}`;
      merged.queues.push({ ...queue, ...owner(queue), id, name, device: deviceId(queue.device) });
      return id;
    });
    const threads = Uint32Array.from(trace.threads, (thread) => {
      const id = merged.threads.length;
      merged.threads.push({ ...thread, ...owner(thread), id });
      return id;
    });
    checkLimit(merged.threads.length, TRACE_LIMITS.threads, 'threads');
    for (const buffer of trace.buffers) {
      const stack = buffer.stack && { stack: stacks[buffer.stack] };
      merged.buffers.push({ ...buffer, ...owner(buffer), ...stack, id: bufferId(buffer.id) });
    }
    for (const build of trace.builds) {
      const thread = threads[trace.threads.findIndex(({ id }) => id === build.thread)] ?? -1;
      merged.builds.push({ ...build, thread });
    }
    this.metas.push(trace.meta);

    const renamed = (accesses?: BufferAccess[]) =>
      accesses?.map((access) => ({ ...access, buffer: bufferId(access.buffer) }));
    const traits = Uint32Array.from(trace.traits, ({ reads, writes, ...rest }) =>
      dictionary.traitsIndex({ ...rest, reads: renamed(reads), writes: renamed(writes) }),
    );
    const names = Uint32Array.from(trace.names, (text) => dictionary.nameIndex(text));
    return { names, traits, stacks, queues, threads };
  }

  header(): TraceHeader {
    return { ...this.merged, ...this.stacks.tables(), meta: mergedMeta(this.metas) };
  }
}

function mergedMeta(metas: TraceMeta[]): TraceMeta {
  const distinct = (texts: (string | undefined)[]) => [...new Set(texts.filter(Boolean))];
  const shared = (key: 'source' | 'driver' | 'options'): string | undefined =>
    metas.every((meta) => meta[key] === metas[0][key]) ? metas[0][key] : undefined;
  const times = metas.flatMap(({ part }) => part?.spans.flat() ?? []);
  const range = distinct(metas.map(({ part }) => part?.range)).join(', ');
  const meta: TraceMeta = {
    title:
      distinct(metas.map(({ title }) => title))
        .slice(0, 3)
        .join(', ') || undefined,
    source: shared('source'),
    driver: shared('driver'),
    options: shared('options'),
    clock: metas[0].clock,
    recordedAt: min(metas, ({ recordedAt }) => recordedAt),
    hardwareQueues: max(metas, ({ hardwareQueues }) => hardwareQueues),
    cutShortAtNs: max(metas, ({ cutShortAtNs }) => cutShortAtNs),
    recordedFromNs: min(metas, ({ recordedFromNs }) => recordedFromNs),
    recordedUntilNs: max(metas, ({ recordedUntilNs }) => recordedUntilNs),
    dependenciesUnknown: metas.some(({ dependenciesUnknown }) => dependenciesUnknown) || undefined,
    part: range ? { range, spans: [[min(times) ?? 0, max(times) ?? 0]] } : undefined,
  };
  return Object.fromEntries(Object.entries(meta).filter(([, value]) => value !== undefined));
}

export function ranksOf({ processes }: Trace): number[] {
  return [...new Set(processes.flatMap(({ rank }) => rank ?? []))];
}

/** One that not every trace has says whose it is. */
export function mergedWarnings(parts: NamedTrace[]): Warning[] {
  const all = parts.flatMap(({ name, trace }) => trace.warnings.map((each) => ({ name, ...each })));
  const warnings = [...group(all, ({ message }) => message).values()].map((alike) => {
    const [{ name, code, message }] = alike;
    const whose = alike.length > 1 ? `${name} and ${alike.length - 1} more` : name;
    return { code, message: alike.length >= parts.length ? message : `${whose}: ${message}` };
  });
  const byRank = group(
    parts.flatMap(({ trace }) => ranksOf(trace)),
    (rank) => rank,
  );
  const repeated = [...byRank].filter(([, { length }]) => length > 1).map(([rank]) => rank);
  if (repeated.length > 0) {
    const message = `More than one of these traces has ${listNumbers('rank', repeated)}, so they are probably of different runs.`;
    warnings.push({ code: 'repeated-ranks', message });
  }
  return warnings;
}

/** A pattern such as `run.*.json` can catch the merged trace of the time before, or a copy. */
export function refuseDoubles(parts: NamedTrace[]): void {
  const holders = new Map<string, string>();
  for (const { name, trace } of parts) {
    const { processes, origin, commands } = trace;
    const keys = processes
      .filter(({ pid, host }) => pid !== undefined && host !== undefined)
      .map(({ host, pid, rank, cpuNs }) => [host, pid, rank, cpuNs].join());
    keys.push([origin, commands.count, commands.end.at(-1), ranksOf(trace)].join());
    const holder = keys.map((key) => holders.get(key)).find((other) => other !== undefined);
    if (holder !== undefined) {
      throw inputError(
        `${holder} and ${name} hold the same process, which would be counted twice.`,
        'Leave one of them out.',
      );
    }
    for (const key of keys) holders.set(key, name);
  }
}
