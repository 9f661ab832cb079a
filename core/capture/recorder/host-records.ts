import { NO_STACK, type ProgramBuild } from '../../trace/host-model.ts';
import { TRACE_LIMITS } from '../../trace/limits.ts';
import type { TraceProcess } from '../../trace/model.ts';
import type { NamedRange } from '../events.ts';
import type { Batches } from './batches.ts';
import { DamagedRecord, entryOf, type RecordReader } from './records.ts';

const PROGRAM_FORMS = [null, 'source', 'binary', 'il'] as const;

export function wholeNumber(text: string): number | undefined {
  return /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}

/** What one process tells of itself: its threads, their stacks, its ranges and its builds. */
export class HostRecords {
  facts: Omit<TraceProcess, 'id'> | null = null;
  private id: number | undefined;
  private hasExited = false;
  private readonly threadNames = new Map<number, string>();
  private readonly threads = new Map<number, number>();
  private readonly modules: string[] = [];
  private readonly stacks = [NO_STACK];
  private readonly openRanges = new Map<number, NamedRange>();

  constructor(private readonly batches: Batches) {}

  /** Its number in the trace. */
  process(): number {
    const { facts } = this;
    if (!facts) throw new DamagedRecord();
    return (this.id ??= this.batches.describe('processes', (id) => ({ id, ...facts })));
  }

  /** A thread's number in the trace, which it gets when it has something to show. */
  thread(tid: number): number {
    return this.threads.get(tid) ?? this.describeThread(tid);
  }

  stack(number: number): number {
    return entryOf(this.stacks, number);
  }

  readProcess(fields: RecordReader): void {
    const [pid, name, host] = [fields.u32(), fields.text(), fields.text()];
    const [rank, rankCount] = [wholeNumber(fields.text()), wholeNumber(fields.text())];
    const place = rank !== undefined && { rank, ...(rankCount && { rankCount }) };
    const [boot, wallOffset, errorNs] = [fields.text(), fields.text(), fields.time()];
    this.facts = { name, pid, ...place, ...(host && { host }), start: fields.time() };
    if (!/^-?\d+$/.test(wallOffset)) throw new DamagedRecord();
    this.batches.clock ??= { boot, wallOffset, ...(errorNs > 0 && { errorNs }) };
  }

  readExit(fields: RecordReader): void {
    this.change({ end: fields.time(), cpuNs: fields.time() });
    this.hasExited = true;
  }

  readCommandsBefore(fields: RecordReader): void {
    this.change({ commandsBefore: fields.u64() });
  }

  readThread(fields: RecordReader): void {
    const tid = fields.u32();
    this.threadNames.set(tid, `${fields.text()} ${tid}`);
    // The system may give a later thread the same id.
    this.threads.delete(tid);
  }

  readCpu(fields: RecordReader): void {
    const thread = this.thread(fields.u32());
    if (thread < TRACE_LIMITS.threads - 1)
      this.batches.cpuReading(thread, fields.time(), fields.time());
  }

  readModule(fields: RecordReader): void {
    this.modules.push(fields.text());
  }

  readStack(fields: RecordReader): void {
    const native = fields.list(() => ({
      module: entryOf(this.modules, fields.u32()),
      offset: fields.u64(),
    }));
    const python = [];
    while (fields.hasMore())
      python.push({ function: fields.text(), file: fields.text(), line: fields.i32() });
    this.stacks.push(this.batches.stacks.push({ native, python }));
  }

  readBuild(fields: RecordReader): void {
    const [thread, start, status] = [this.thread(fields.u32()), fields.time(), fields.i32()];
    const from = entryOf(PROGRAM_FORMS, fields.u8());
    const halves = [fields.u32(), fields.u32()];
    const digest = halves.map((half) => half.toString(16).padStart(8, '0')).join('');
    const [options, log] = [fields.text(), fields.text()];
    const build: ProgramBuild = {
      thread,
      start,
      ...(halves.some(Boolean) && { digest }),
      ...(from && { from }),
      ...(options && { options }),
      ...(status !== 0 && { failedWith: status, log }),
    };
    this.batches.describe('builds', () => build);
  }

  readRangeBegin(fields: RecordReader): void {
    const [id, thread, start] = [fields.u64(), this.thread(fields.u32()), fields.time()];
    const [domain, name] = [fields.text(), fields.text() || 'unnamed range'];
    this.openRanges.set(id, { name, ...(domain && { domain }), thread, start, end: NaN });
  }

  /** A program may end a range twice. */
  readRangeEnd(fields: RecordReader): void {
    const [id, end] = [fields.u64(), fields.time()];
    const range = this.openRanges.get(id);
    if (range) this.batches.describe('ranges', () => ({ ...range, end }));
    this.openRanges.delete(id);
  }

  /** `endedAt` serves for a process that was killed, and so wrote no end of its own. */
  end(endedAt: number | undefined): void {
    for (const range of this.openRanges.values()) this.batches.describe('ranges', () => range);
    this.openRanges.clear();
    if (this.id !== undefined && !this.hasExited && endedAt !== undefined)
      this.change({ end: endedAt });
  }

  private change(facts: Partial<TraceProcess>): void {
    this.batches.change('processes', { ...facts, id: this.process() });
  }

  private describeThread(tid: number): number {
    const { batches, facts } = this;
    const name = this.threadNames.get(tid);
    if (name === undefined) throw new DamagedRecord();
    const last = TRACE_LIMITS.threads - 1;
    const { threads } = batches.counts;
    const thread = threads < last ? { name, process: this.process() } : { name: 'later threads' };
    if (threads <= last) batches.describe('threads', (id) => ({ id, ...thread }));
    // A process's first thread began with it, and had not run until then.
    if (threads < last && tid === facts?.pid && batches.partStart === 0)
      batches.cpuReading(threads, facts.start ?? 0, 0);
    this.threads.set(tid, Math.min(threads, last));
    return Math.min(threads, last);
  }
}
