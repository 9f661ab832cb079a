import { expect, test } from 'vitest';
import { makeTrace, syntheticTrace } from '../../trace/testing/make-trace.ts';
import { fixture, FIXTURES, read, rowsOf, written } from '../testing/files.ts';

const trace = syntheticTrace(2000);
const text = written(trace, 'chrome');
const events = JSON.parse(text).traceEvents;
const ns = (microseconds) => Math.round(microseconds * 1000);

test('complete events never overlap on a thread, though the commands do', () => {
  const ends = new Map();
  for (const { ph, pid, tid, ts, dur } of events.toSorted((a, b) => (a.ts ?? 0) - (b.ts ?? 0))) {
    if (ph !== 'X') continue;
    expect(Number.isInteger(pid) && Number.isInteger(tid) && tid > 0 && dur >= 0).toBe(true);
    expect(ns(ts)).toBeGreaterThanOrEqual(ends.get(tid) ?? 0);
    ends.set(tid, ns(ts) + ns(dur));
  }
  expect(ends.size).toBeGreaterThan(trace.queues.length + trace.threads.length);
  expect(text).not.toMatch(/"(ts|dur)":(?!\d+\.\d{3}[,}])/);
});

test('each wait is one flow, from its source’s start to its target’s', () => {
  const place = ({ pid, tid, ts }) => `${pid} ${tid} ${ts}`;
  const commands = new Map(
    events.filter(({ cat }) => cat === 'clscope').map((event) => [place(event), event.args]),
  );
  const sources = new Map(
    events.filter(({ ph }) => ph === 's').map((event) => [event.id, commands.get(place(event))]),
  );
  const finishes = events.filter(({ ph }) => ph === 'f');
  expect([sources.size, finishes.length]).toEqual([
    trace.commands.waitsFor.values.length,
    sources.size,
  ]);
  for (const finish of finishes) {
    expect(finish.bp).toBe('e');
    expect(commands.get(place(finish)).waitsFor).toContain(sources.get(finish.id).id);
  }
});

test.each(FIXTURES)('%s comes back from an export exactly', async (name) => {
  const original = await read(fixture(name));
  expect(written(await read(written(original, 'chrome')))).toBe(written(original));
  expect(written(await read(written(original)))).toBe(written(original));
});

test('a hostile name stays text in every format', async () => {
  const name = '=cmd|"a"\\\u0001<img>,\n';
  const hostile = makeTrace({ commands: [{ name, start: 5, end: 9 }] });
  expect(JSON.parse(written(hostile, 'chrome')).traceEvents.find(({ ph }) => ph === 'X').name).toBe(
    name,
  );
  expect(JSON.parse(written(hostile)).commands[0].name).toBe(name);
  expect(rowsOf(await read(written(hostile, 'chrome')))[0].name).toBe(name);
  expect(written(hostile, 'csv')).toBe(
    'id,device,timing,queue,type,name,status,bytes,global,local,queued_ns,submit_ns,start_ns,end_ns,complete_ns,duration_ns,waits_for\n' +
      `0,Test device,device,0,kernel,"'=cmd|""a""\\\u0001<img>,\n",complete,,,,,,5,9,,4,\n`,
  );
});
