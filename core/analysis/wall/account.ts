import { runningNs } from '../../trace/cpu-time.ts';
import {
  CallCode,
  COMMAND_TYPES,
  CUDA_PLATFORM,
  HOST_CALL_KINDS,
  NONE,
  type TimeSpan,
  type Trace,
} from '../../trace/model.ts';
import { doneAt } from '../commands.ts';
import type { Groundwork } from '../groundwork.ts';
import { SpanSet } from '../spans.ts';
import {
  PART_OF_CALL,
  PART_OF_COMMAND,
  SHOWN_ORDER,
  WALL_LABELS,
  WALL_PARTS,
  type WallPartName,
  type WallTime,
} from './parts.ts';
import { isOfProgram, wholeSpan } from './whole-span.ts';

const codeOf = (name: WallPartName): number => WALL_PARTS.indexOf(name);
const [CLSCOPE, RUNNING, ASLEEP, HOST] = (['clscope', 'running', 'asleep', 'host'] as const).map(
  codeOf,
);

/** A thread cannot go to sleep and wake again in much less. */
const SHORTEST_SLEEP_NS = 20_000;

/** Gives every moment to the first part that is under way in it. Spans must come in order of start. */
class Ledger {
  readonly ns = new Float64Array(WALL_PARTS.length);
  private readonly until = new Float64Array(WALL_PARTS.length);
  /** A bit for each part that may still be under way. */
  private open = 0;
  private readonly clocks;

  constructor(
    { threads }: Trace,
    private now: number,
    private readonly endNs: number,
  ) {
    this.clocks = threads.flatMap(({ cpu }) => (cpu ? [cpu] : []));
  }

  add(part: number, start: number, end: number): void {
    if (start > this.now) this.advance(start);
    if (end <= this.now) return;
    if ((this.open & (1 << part)) === 0 || end > this.until[part]) this.until[part] = end;
    this.open |= 1 << part;
  }

  advance(time: number): void {
    const to = Math.min(time, this.endNs);
    let { now } = this;
    while (now < to && this.open !== 0) {
      const part = 31 - Math.clz32(this.open & -this.open);
      const until = this.until[part];
      if (until <= to) this.open &= ~(1 << part);
      if (until <= now) continue;
      const next = until < to ? until : to;
      this.ns[part] += next - now;
      now = next;
    }
    if (now < to) this.bookHost(now, to);
    this.now = to;
  }

  /** The host runs while any of its threads does. Threads that call no OpenCL are not seen. */
  private bookHost(from: number, to: number): void {
    let ranNs = this.clocks.length > 0 && to - from < SHORTEST_SLEEP_NS ? to - from : null;
    if (ranNs === null) {
      for (const clock of this.clocks) {
        const [first, last] = [
          Math.max(from, clock.at[0]),
          Math.min(to, clock.at[clock.at.length - 1]),
        ];
        // A thread whose readings cover only a part of the time says nothing of the rest.
        if (last - first >= (to - from) / 2)
          ranNs = (ranNs ?? 0) + (runningNs(clock, first, last) ?? 0);
      }
    }
    if (ranNs === null) this.ns[HOST] += to - from;
    else {
      const wholeNs = Math.min(to - from, Math.max(0, Math.round(ranNs)));
      this.ns[RUNNING] += wholeNs;
      this.ns[ASLEEP] += to - from - wholeNs;
    }
  }
}

/** From the start of each process to its first call. */
function startUps({ processes, threads, hostCalls, meta }: Trace): TimeSpan[] {
  const waiting = new Map(
    processes.flatMap(({ id, start }) => (start === undefined ? [] : [[id, start]])),
  );
  const spans: TimeSpan[] = [];
  // The program that was launched may be a script that starts the one that calls.
  if (meta.programEndNs !== undefined && hostCalls.count > 0) spans.push([0, hostCalls.start[0]]);
  const isSeen = new Uint8Array(threads.length);
  for (let call = 0; call < hostCalls.count && waiting.size > 0; call++) {
    const thread = hostCalls.thread[call];
    if (isSeen[thread]) continue;
    isSeen[thread] = 1;
    const { process = processes[0].id } = threads[thread];
    const start = waiting.get(process);
    if (start !== undefined) spans.push([start, hostCalls.start[call]]);
    waiting.delete(process);
  }
  return spans;
}

/** The spans that are neither a command nor a call, in order of start. */
function otherSpans(trace: Trace, [start, end]: TimeSpan, compiling: SpanSet) {
  const { part, recordedFromNs = start, recordedUntilNs = end } = trace.meta;
  const outside: TimeSpan[] = [];
  if (part) SpanSet.of(part.spans).forEachGap(start, end, (...span) => outside.push(span));
  const spans: [WallPartName, TimeSpan[]][] = [
    ['outside', outside],
    ['compiling', compiling.list()],
    ['startup', startUps(trace)],
    [
      'unrecorded',
      [
        [start, recordedFromNs],
        [recordedUntilNs, end],
      ],
    ],
  ];
  return spans
    .flatMap(([name, list]) => list.map(([from, to]) => ({ part: codeOf(name), from, to })))
    .sort((a, b) => a.from - b.from);
}

function book(
  { trace, occupancy: { byStart } }: Groundwork,
  span: TimeSpan,
  compiling: SpanSet,
): Float64Array {
  const { commands, hostCalls } = trace;
  const partOfType = Int8Array.from(COMMAND_TYPES, (type) =>
    PART_OF_COMMAND[type] === null ? NONE : codeOf(PART_OF_COMMAND[type] ?? 'transfers'),
  );
  const partOfKind = Int8Array.from(HOST_CALL_KINDS, (kind) =>
    codeOf(PART_OF_CALL[kind] ?? 'calls'),
  );
  const others = otherSpans(trace, span, compiling);
  const ledger = new Ledger(trace, ...span);
  let [call, other] = [0, 0];
  for (let place = 0; place <= byStart.length; place++) {
    const row = place < byStart.length ? byStart[place] : NONE;
    const start = row === NONE ? Number.MAX_VALUE : commands.start[row];
    for (;;) {
      const callAt = call < hostCalls.count ? hostCalls.start[call] : Infinity;
      const otherAt = other < others.length ? others[other].from : Infinity;
      if (callAt > start && otherAt > start) break;
      if (otherAt <= callAt) ledger.add(others[other].part, otherAt, others[other++].to);
      else {
        const end = hostCalls.end[call];
        const kind = hostCalls.kind[call];
        const isOurs =
          kind === CallCode.other && trace.names[hostCalls.name[call]].startsWith('clscope ');
        call++;
        ledger.add(isOurs ? CLSCOPE : partOfKind[kind], callAt, Number.isNaN(end) ? span[1] : end);
      }
    }
    if (row !== NONE && partOfType[commands.type[row]] !== NONE)
      ledger.add(partOfType[commands.type[row]], start, doneAt(commands, row));
  }
  ledger.advance(span[1]);
  return ledger.ns;
}

/** Null for a trace without times. `compiling` is the time that first launches lost. */
export function accountForWall(groundwork: Groundwork, compiling: SpanSet): WallTime | null {
  const { trace, extent, scopes, partial } = groundwork;
  const { part, ordering } = trace.meta;
  const span: TimeSpan | null = part
    ? [part.spans[0][0], part.spans[part.spans.length - 1][1]]
    : wholeSpan(trace, extent ? [extent.startNs, extent.endNs] : undefined);
  if (!span) return null;
  const booked = book(groundwork, span, compiling);

  // Time is put down to the host, or to an idle device, only where the trace would show any command.
  const mayHideCommands =
    scopes.some(({ has }) => !has['every-command']) ||
    (partial.length > 0 && trace.commands.end.some(Number.isNaN));
  const doubtful: WallPartName[] = mayHideCommands ? ['waiting'] : [];
  const isProgram = isOfProgram(trace);
  if (trace.hostCalls.count === 0 && !isProgram) doubtful.push('host');
  for (const name of doubtful) {
    booked[codeOf('unknown')] += booked[codeOf(name)];
    booked[codeOf(name)] = 0;
  }
  const isOpenCl =
    trace.devices.every(({ platform }) => platform !== CUDA_PLATFORM) &&
    trace.hostCalls.name.subarray(0, 64).some((name) => /^cl[A-Z]/.test(trace.names[name]));
  const parts = SHOWN_ORDER.map((name) => ({
    name,
    label: name === 'calls' && !isOpenCl ? 'Other calls' : WALL_LABELS[name],
    ns: booked[codeOf(name)],
  })).filter(({ ns }) => ns > 0);
  const ns = parts.reduce((sum, each) => sum + each.ns, 0);
  const elapsedNs = extent ? extent.endNs - extent.startNs : 0;
  const isHeadline = ns > 0 && (isProgram || (ordering === undefined && ns > 1.25 * elapsedNs));
  return { startNs: span[0], ns, parts, isHeadline };
}
