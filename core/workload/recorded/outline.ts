/** Reads from a recording what the host did in a range of it, and when. */
import { findIterations } from '../../analysis/phases/iterations.ts';
import { parseTimes } from '../../analysis/phases/range-text.ts';
import { resolveRange } from '../../analysis/phases/resolve-range.ts';
import { inputError } from '../../base/errors.ts';
import { countOf, formatCount } from '../../base/units.ts';
import { CallCode, listAt, NONE, TypeCode, type Trace } from '../../trace/model.ts';
import { callSiteOf, placeOf } from '../../trace/stacks.ts';
import { HostKnowledge } from './host-knowledge.ts';
import { MOST_CAPTURED_COMMANDS, type CaptureRequest, type OutlineEntry } from './request.ts';
import { processOf, rankOf, signatureOfRow } from './second-run.ts';

/** Less than this between two calls is the setting of arguments, which a replay does too. */
const LEAST_WORK_NS = 3000;
const LACKS_CALLS = 'This trace lacks the calls that made its commands.';

/** The capture is of one stretch of one process's commands. User events are none of them. */
function rowsOf(trace: Trace, text: string) {
  const { commands } = trace;
  const chosen = resolveRange(trace, text);
  const wanted = chosen.rows.filter((row) => commands.queue[row] !== NONE);
  if (wanted.length === 0) throw inputError(`There is no command in ${text}.`);
  const process = processOf(trace, wanted[0]);
  const rows: number[] = [];
  let [before, next] = [0, NONE];
  for (let row = 0; row < commands.count && next === NONE; row++) {
    if (commands.queue[row] === NONE || processOf(trace, row) !== process) continue;
    if (row < wanted[0]) before++;
    else if (row <= wanted[wanted.length - 1]) rows.push(row);
    else next = row;
  }
  if (rows.length > MOST_CAPTURED_COMMANDS) {
    throw inputError(
      `${text} has ${formatCount(rows.length)} commands, and at most ${formatCount(MOST_CAPTURED_COMMANDS)} can be captured.`,
      'Choose a few iterations.',
    );
  }
  const own = wanted.filter((row) => processOf(trace, row) === process).length;
  const differences = [
    own < wanted.length && 'Only the first of the range’s processes is replayed.',
    own < rows.length &&
      `It includes ${countOf(rows.length - own, 'other command')} that came between the range’s own.`,
  ];
  const span = [chosen.spans[0][0], chosen.spans[chosen.spans.length - 1][1]];
  return { rows, before, next, process, span, differences };
}

function siteOf(trace: Trace, call: number): string {
  const frame = callSiteOf(trace, trace.hostCalls.stack[call]);
  const name = trace.names[trace.hostCalls.name[call]];
  return frame ? `${name} at ${placeOf(frame)}` : name;
}

/** The calls that a replay makes itself or need not make. The time between them is the host's work. */
function isReplayed({ hostCalls, names }: Trace, call: number): boolean {
  const kind = hostCalls.kind[call];
  if (kind === CallCode.other) return names[hostCalls.name[call]].startsWith('clscope');
  return kind <= CallCode.flush;
}

export function stemOfRange(text: string): string {
  const name = parseTimes(text) ? '' : text.replace(/:\d+$/, '');
  return (
    name
      .replace(/[^\p{L}\p{N}_]+/gu, '-')
      .slice(0, 80)
      .replace(/^-|-$/g, '') || 'range'
  );
}

/** What to ask of a second run, so that a RANGE of this trace becomes a workload. */
export function rangeCaptureOf(trace: Trace, text: string): Pick<CaptureRequest, 'range' | 'rank'> {
  const { commands, hostCalls, threads } = trace;
  const { rows, before, next, process, span, differences } = rowsOf(trace, text);
  const placeOfRow = new Map(rows.map((row, place) => [row, place]));
  const queues = [...new Set(rows.map((row) => commands.queue[row]))];
  if (new Set(queues.map((queue) => trace.queues[queue].device)).size > 1)
    throw inputError(`${text} runs on several devices, and only one can be captured.`);
  const iterationStarts = new Set(findIterations(trace)?.firstRows);
  const shared = new Set(trace.buffers.filter((each) => each.shared).map(({ id }) => id));
  const known = new HostKnowledge(trace, rows);

  // An enqueue counts from when it began, and a wait from when it returned.
  const moments: { at: number; call: number; isWait: boolean }[] = [];
  let [startAt, nextAt] = [span[0], Infinity];
  for (let call = 0; call < hostCalls.count; call++) {
    const [kind, row] = [hostCalls.kind[call], hostCalls.command[call]];
    if (row === next && next !== NONE) nextAt = Math.min(hostCalls.start[call], span[1]);
    if (threads[hostCalls.thread[call]].process !== process || !isReplayed(trace, call)) continue;
    if (moments.length === 0 && !placeOfRow.has(row))
      startAt = Math.max(startAt, hostCalls.end[call] || 0);
    if (
      row === NONE ? moments.length === 0 || hostCalls.start[call] > nextAt : !placeOfRow.has(row)
    )
      continue;
    moments.push({ at: hostCalls.start[call], call, isWait: false });
    if (kind !== CallCode.enqueue && kind < CallCode.flush && hostCalls.end[call] >= 0)
      moments.push({ at: hostCalls.end[call], call, isWait: true });
  }
  moments.sort((a, b) => a.at - b.at);
  if (moments.length === 0) throw inputError(LACKS_CALLS);
  // Before the program's first command comes its start-up, which no ordering would repeat.
  startAt = before > 0 ? Math.min(startAt, moments[0].at) : moments[0].at;
  const isAlways = rows.some((row) => {
    const { reads = [], writes = [] } = trace.traits[commands.traits[row]];
    return [...reads, ...writes].some(({ buffer }) => shared.has(buffer));
  });

  const entries: OutlineEntry[] = [];
  const usedThreads = new Set<number>();
  let [enqueued, workNs, busyUntil, lastAt] = [0, 0, startAt, 0];
  let waitsForUserEvents = false;
  function add(entry: OutlineEntry, at: number): void {
    if (workNs >= LEAST_WORK_NS) entries.push({ kind: 'work', ns: workNs });
    entries.push(entry);
    [workNs, lastAt] = [0, at];
  }
  for (const { at, call, isWait } of moments) {
    const [kind, queue] = [hostCalls.kind[call], queues.indexOf(hostCalls.queue[call])];
    if (isWait) {
      const awaited = known.afterWait(call, enqueued);
      const endsIteration = iterationStarts.has(rows[enqueued]) && enqueued < rows.length;
      if (awaited.length > 0)
        add(
          { kind: 'wait', commands: awaited, site: siteOf(trace, call), endsIteration, isAlways },
          at,
        );
      continue;
    }
    workNs += Math.max(0, at - busyUntil);
    busyUntil = Math.max(busyUntil, hostCalls.end[call] || at);
    if (kind === CallCode.flush && queue >= 0) add({ kind: 'flush', queue }, at);
    if (hostCalls.command[call] === NONE) continue;
    // Threads may begin their calls in another order than their commands are numbered in.
    const row = rows[enqueued++];
    const awaited = [...listAt(commands.waitsFor, row)];
    waitsForUserEvents ||= awaited.some((other) => commands.type[other] === TypeCode.user);
    usedThreads.add(hostCalls.thread[call]);
    const command = {
      signature: signatureOfRow(trace, row),
      queue: queues.indexOf(commands.queue[row]),
      waitsFor: awaited.flatMap((other) => placeOfRow.get(other) ?? []),
      site: siteOf(trace, call),
    };
    add({ kind: 'command', ...command }, at);
  }
  if (enqueued < rows.length) throw inputError(LACKS_CALLS);
  // After the program's last command comes its end, which no ordering would repeat.
  if (nextAt < Infinity && workNs + nextAt - busyUntil >= LEAST_WORK_NS) {
    entries.push({ kind: 'work', ns: workNs + Math.max(0, nextAt - busyUntil) });
    lastAt = nextAt;
  }

  const endedAt = rows.reduce((latest, row) => Math.max(latest, commands.end[row] || 0), lastAt);
  const skipped = trace.processes.find(({ id }) => id === process)?.commandsBefore ?? 0;
  const range = {
    stem: stemOfRange(text),
    title: `${text} of ${trace.meta.title ?? 'a recording'}`,
    device: trace.devices.find(({ id }) => id === trace.queues[queues[0]].device)?.name ?? '',
    elapsedNs: endedAt - startAt,
    firstCommand: skipped + before,
    queues: queues.map((queue) => ({ outOfOrder: trace.queues[queue].outOfOrder })),
    entries,
    differences: [
      ...differences,
      usedThreads.size > 1 && `The calls of ${usedThreads.size} threads are replayed by one.`,
      isAlways &&
        'The host can reach some of its memory without a command. What it writes there is not replayed, and every ordering keeps its waits.',
      waitsForUserEvents && 'Waits for user events are left out.',
    ].filter((each) => each !== false),
  };
  return { range, rank: rankOf(trace, rows[0]) };
}
