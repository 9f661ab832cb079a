import { expect, test } from 'vitest';
import { analyse } from '../analysis/analyse.ts';
import { read, rowsOf, warningCodes, written } from '../formats/testing/files.ts';
import { listAt } from '../trace/model.ts';
import { framesOf } from '../trace/stacks.ts';
import { makeTrace } from '../trace/testing/make-trace.ts';
import { mergeTraces } from './merge.ts';
import { makeJob, syntheticRank } from './testing/make-rank.ts';
import { rankWarnings } from './warnings.ts';

const EVEN = [
  [2, 1],
  [2, 1],
];
const WALL = 1_800_000_000_000_000_000n;
const named = (...traces) => traces.map((trace, at) => ({ name: `${at}.json`, trace }));

/** Rank 1 is on a host whose monotonic clock is 900 s ahead, and whose time of day is wrong by so much. */
function onTwoHosts(wrongByNs: bigint, clock = {}, options = {}) {
  const header = (rank) => ({
    origin: 5_000_000_000n + BigInt(rank) * 900_000_000_000n,
    meta: {
      clock: {
        boot: `boot ${rank}`,
        wallOffset: String(rank === 0 ? WALL : WALL - 900_000_000_000n + wrongByNs),
        ...clock,
      },
    },
  });
  const trace = mergeTraces(makeJob(EVEN, { header, ...options }));
  const [first, second] = [0, 1].map((queue) => rowsOf(trace).find((row) => row.queue === queue));
  return { ...trace.meta.alignment, apartNs: second.start - first.start, trace };
}

test('every rank keeps its commands, waits, buffers and calls, in the order of time', async () => {
  const ranks = [2, 0, 1].map((rank) => syntheticRank(rank, 3, 300 + rank));
  const merged = await read(written(mergeTraces(named(...ranks))), { chunkBytes: 65536 });
  expect(written(merged)).toBe(written(mergeTraces(named(...ranks))));
  expect(merged.processes.map(({ rank }) => rank)).toEqual([0, 1, 2]);
  expect(merged.warnings).toEqual([]);
  expect(merged.hostCalls.start).toEqual(merged.hostCalls.start.toSorted());

  const outline = (trace, process) =>
    [...trace.hostCalls.command.entries()]
      .filter(([call]) => trace.threads[trace.hostCalls.thread[call]].process === process)
      .map(([call, row]) => {
        const { commands, queues, names, traits, buffers } = trace;
        return [
          trace.hostCalls.start[call],
          queues[commands.queue[row]].process === process,
          names[commands.name[row]],
          commands.end[row],
          Array.from(listAt(commands.waitsFor, row), (other) => commands.end[other]),
          traits[commands.traits[row]].writes.map(({ buffer }) => buffers[buffer].name),
        ];
      });
  for (const own of ranks) expect(outline(merged, own.processes[0].rank)).toEqual(outline(own, 0));
  expect(merged.buffers).toHaveLength(24);
  expect(analyse(merged).hazardCount).toBe(0);
});

test('stacks, ranges and work-groups stay with what they belong to', () => {
  const part = (name, origin) =>
    makeTrace({
      origin,
      commands: [{ id: 40, name, queued: 10, start: 20, end: 30 }],
      hostCalls: [{ kind: 'enqueue', start: 10, end: 11, command: 40, stack: [`${name} a.c:3`] }],
      ranges: [{ name: `in ${name}`, start: 5, end: 35 }],
      workGroups: [{ command: 40, clock: name }],
    });
  const trace = mergeTraces(named(part('late', WALL + 100n), part('early', WALL)));
  expect(trace.processes.map(({ name }) => name)).toEqual(['0.json', '1.json']);
  expect(rowsOf(trace)).toMatchObject([
    { name: 'late', start: 120 },
    { name: 'early', start: 20 },
  ]);
  const callers = Array.from(trace.commands.stack, (stack) => framesOf(trace, stack)[0].function);
  expect(callers).toEqual(['late', 'early']);
  expect(Array.from(trace.ranges.name, (name) => trace.names[name])).toEqual([
    'in early',
    'in late',
  ]);
  expect([...trace.ranges.start, ...trace.ranges.thread]).toEqual([5, 105, 1, 0]);
  expect(trace.workGroups).toMatchObject([
    { command: 0, clock: 'late' },
    { command: 1, clock: 'early' },
  ]);
});

test('a trace with no commands merges too', () => {
  const [first] = makeJob(EVEN);
  expect(mergeTraces([{ name: 'idle', trace: makeTrace() }, first]).commands.count).toBe(5);
});

test('ranks of one host need no alignment', () => {
  expect(mergeTraces(makeJob(EVEN)).meta.alignment).toBeUndefined();
});

test('meetings correct a wrong time of day', () => {
  const { trace, ...found } = onTwoHosts(3_000_000_000n);
  expect(found).toEqual({ method: 'meetings', errorNs: 20_000, apartNs: 0 });
  expect(rankWarnings(trace)[0].message).toContain('within 20 µs');
});

test('without meetings, the error is what the hosts say of their time of day, or unknown', () => {
  const unseen = { seesWaits: false };
  expect(onTwoHosts(400_000n, { errorNs: 1e6 }, unseen)).toMatchObject({
    method: 'wall-clock',
    errorNs: 2_010_000,
    apartNs: 400_000,
  });
  expect(onTwoHosts(0n, {}, unseen)).toMatchObject({ method: 'wall-clock', errorNs: null });
});

test('meetings that clocks in step rule out are not believed', () => {
  expect(onTwoHosts(60_000_000_000n, { errorNs: 1e6 }).method).toBe('wall-clock');
});

test('traces that tell no time of day start together, and say so', () => {
  const trace = mergeTraces(makeJob(EVEN, { seesWaits: false, header: () => ({ meta: {} }) }));
  expect(trace.meta.alignment).toEqual({ method: 'start', errorNs: null });
});

test('missing and repeated ranks are named, and a double is refused', () => {
  const job = makeJob(Array(8).fill([1, 1]));
  expect(rankWarnings(mergeTraces([job[0], job[2], job[3]]))[0].message).toContain(
    'has 8 ranks, and this trace lacks ranks 1, 4–7.',
  );
  const [again] = makeJob(EVEN, { header: () => ({ processes: [{ id: 0, name: 'a', rank: 0 }] }) });
  expect(warningCodes(mergeTraces([job[0], again]))).toEqual(['repeated-ranks']);
  expect(() => mergeTraces([job[0], job[1], job[0]])).toThrow('counted twice');
});

test('a warning of one rank says whose it is', () => {
  const all = { code: 'a', message: 'Of all.' };
  const header = (rank) => ({ warnings: [all, ...(rank ? [{ code: 'b', message: 'Cut.' }] : [])] });
  const { warnings } = mergeTraces(makeJob(EVEN, { header }));
  expect(warnings.map(({ message }) => message)).toEqual(['Of all.', 'run.1.json: Cut.']);
});
