import { makeTrace } from '../../trace/testing/make-trace.ts';
import { analyse } from '../analyse.ts';

export const MS = 1_000_000;

const BUFFERS = [...'xyz'].map((name, id) => ({ id, name, bytes: 100 }));

/** `x` is all of buffer x, `x0-50` its first half, and a closing `?` marks an access as assumed. */
function accesses(text: string | undefined) {
  return (text?.split(' ') ?? []).filter(Boolean).map((word) => {
    const [, name, from = 0, to = 100, assumed] = /^(\w)(?:(\d+)-(\d+))?(\?)?$/.exec(word)!;
    const buffer = BUFFERS.findIndex((known) => known.name === name);
    return { buffer, offset: +from, bytes: +to - +from, ...(assumed && { assumed: true }) };
  });
}

/**
 * A trace from a drawing in which a column is a millisecond. A line is a lane of a queue (`q0`; `o0`
 * if out of order) or of `user` events. A run of one letter is a command; they were enqueued in
 * alphabetical order, at time 0 unless their details say otherwise. A letter that has details and
 * is not drawn is a command without times.
 */
export function drawn(drawing: string, details = {}, { hostCalls = [], ...header } = {}) {
  const placed = {};
  const queues = new Map();
  for (const [, track, lane] of drawing.matchAll(/(\w+) *\|(.*)/g)) {
    const queue = track === 'user' ? null : Number(track.slice(1));
    if (queue !== null) queues.set(queue, { id: queue, outOfOrder: track[0] === 'o' });
    for (const { 0: run, index } of lane.matchAll(/([a-z])\1*/g)) {
      const times = { start: index * MS, end: (index + run.length) * MS };
      placed[run[0]] = { queue, ...times, ...(queue === null && { type: 'user' }) };
    }
  }
  const letters = Object.keys({ ...placed, ...details }).sort();
  const idsOf = (names = '') => [...names].map((letter) => letters.indexOf(letter));
  const commands = letters.map((name) => {
    const { after, queued = 0, reads, writes, ...rest } = details[name] ?? {};
    const touches = (reads ?? writes) !== undefined;
    return {
      name,
      ...placed[name],
      queued: queued === null ? null : queued * MS,
      waitsFor: idsOf(after),
      ...(touches && { reads: accesses(reads), writes: accesses(writes) }),
      ...rest,
    };
  });
  const trace = makeTrace({
    commands,
    queues: [...queues.values()],
    buffers: BUFFERS,
    hostCalls: hostCalls.map(({ start, end, command, after, ...call }) => ({
      ...call,
      start: start * MS,
      end: end * MS,
      command: idsOf(command)[0],
      waitsFor: idsOf(after),
    })),
    ...header,
  });
  const analysis = analyse(trace);
  const nameOf = (row: number) => trace.names[trace.commands.name[row]];
  return {
    trace,
    analysis,
    rowOf: (letter: string) => trace.commands.name.indexOf(trace.names.indexOf(letter)),
    spell: (rows: Iterable<number>) => Array.from(rows, nameOf).join(''),
    finding: (code: string) => analysis.findings.find((finding) => finding.code === code),
  };
}
