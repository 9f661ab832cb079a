import { randomUUID } from 'node:crypto';
import {
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import type { RunSummary } from '#core/protocol/app/run-summary.ts';
import type { JobMessage } from '#core/protocol/app/service.ts';
import { RunStore } from './run-store.ts';
import { temporaryFolder } from './testing/temporary-folder.ts';

function summary(createdAt: number, status: RunSummary['status'] = 'done'): RunSummary {
  const source = { kind: 'record' } as const;
  const title = `run ${createdAt}`;
  return { id: randomUUID(), title, createdAt, source, status, elapsedNs: 5, commandCount: 1 };
}

const output = (text: string): JobMessage => ({ kind: 'output', stream: 'stdout', text });

async function replayed(store: RunStore, id: string): Promise<JobMessage[]> {
  const messages = [];
  for await (const batch of store.replay(id)) messages.push(...batch);
  return messages;
}

test('a run that a crash cut off comes back stopped, as far as it was written', async () => {
  const folder = temporaryFolder();
  const run = summary(1, 'running');
  const before = new RunStore(folder, vi.fn());
  await before.keep(run);
  for (const text of ['a', 'b', 'c']) await before.append(run.id, output(text));
  const journal = join(folder, run.id, 'journal');
  truncateSync(journal, statSync(journal).size - 3);

  const after = new RunStore(folder, vi.fn());
  expect(await after.list()).toEqual([{ ...run, status: 'stopped' }]);
  expect(await replayed(after, run.id)).toEqual([output('a'), output('b')]);
});

test('a damaged summary does not cost its run', async () => {
  const folder = temporaryFolder();
  const run = summary(1);
  await new RunStore(folder, vi.fn()).append(run.id, output('a'));
  writeFileSync(join(folder, run.id, 'run.json'), '{');
  const store = new RunStore(folder, vi.fn());
  expect(await store.list()).toMatchObject([{ id: run.id, title: 'Recovered run' }]);
  expect(await replayed(store, run.id)).toEqual([output('a')]);
});

test.each([
  { runs: 2, bytes: 1e6 },
  { runs: 10, bytes: 25_000 },
])('drops the oldest runs past %j', async (limits) => {
  const folder = temporaryFolder();
  const onDropped = vi.fn();
  const store = new RunStore(folder, onDropped, limits);
  const runs = [summary(1), summary(2), summary(3)];
  for (const run of runs) {
    await store.append(run.id, output('x'.repeat(10_000)));
    await store.keep(run);
  }
  expect(await store.list()).toEqual([runs[2], runs[1]]);
  expect(readdirSync(folder)).toHaveLength(2);
  expect(onDropped.mock.calls).toEqual([[[runs[0].id]]]);
});

test('a run that outgrows the store keeps its beginning and its outcome, and costs no other', async () => {
  const folder = temporaryFolder();
  const onDropped = vi.fn();
  const store = new RunStore(folder, onDropped, { runs: 10, bytes: 10_000 });
  const [small, huge] = [summary(1), summary(2, 'running')];
  await store.append(small.id, output('a'));
  await store.keep(small);
  await store.keep(huge);
  const batch = (trace): JobMessage => ({
    kind: 'capture',
    trace,
    event: { kind: 'describe', meta: { title: 'x'.repeat(2000) } },
  });
  const outcome: JobMessage = { kind: 'outcome', outcome: { ok: true, result: { exitStatus: 0 } } };
  for (const trace of [0, 0, 0, 0, 0, 1, 1]) await store.append(huge.id, batch(trace));
  await store.append(huge.id, outcome);
  await store.keep({ ...huge, status: 'done' });

  expect(onDropped).toHaveBeenCalledExactlyOnceWith(
    [huge.id],
    expect.objectContaining({ message: expect.stringContaining('first 4.88 KiB are kept') }),
  );
  const after = new RunStore(folder, vi.fn());
  expect(await after.list()).toEqual([{ ...huge, status: 'done' }, small]);
  const warning = (trace) => ({ trace, event: { warnings: [{ code: 'cut-off' }] } });
  expect(await replayed(after, huge.id)).toMatchObject([
    batch(0),
    batch(0),
    warning(0),
    warning(1),
    outcome,
  ]);
});

test('space is made from the oldest large run, and only once the new one has ended', async () => {
  const store = new RunStore(temporaryFolder(), vi.fn(), { runs: 10, bytes: 25_000 });
  const runs = [summary(1), summary(2), summary(3), summary(4, 'running')];
  for (const [place, run] of runs.entries()) {
    await store.keep(run);
    await store.append(run.id, output('x'.repeat(place === 0 ? 10 : 10_000)));
  }
  expect(await store.list()).toHaveLength(4);
  await store.keep({ ...runs[3], status: 'done' });
  expect((await store.list()).map(({ createdAt }) => createdAt)).toEqual([4, 3, 1]);
});

test('a disk that takes no more leaves what was written, and is reported once', async () => {
  const folder = temporaryFolder();
  const onDropped = vi.fn();
  const store = new RunStore(folder, onDropped);
  const run = summary(1, 'running');
  await store.keep(run);
  symlinkSync('/dev/full', join(folder, run.id, 'journal'));
  for (const text of ['a', 'b']) await store.append(run.id, output(text));
  expect(onDropped).toHaveBeenCalledExactlyOnceWith(
    [run.id],
    expect.objectContaining({ message: expect.stringContaining('the disk is full') }),
  );
  expect(await new RunStore(folder, vi.fn()).list()).toHaveLength(1);
});

test('a run states its version, and one of a later version is left untouched', async () => {
  const folder = temporaryFolder();
  const [ours, later] = [summary(1), summary(2)];
  const first = new RunStore(folder, vi.fn());
  await Promise.all([first.keep(ours), first.keep(later)]);
  const path = join(folder, later.id, 'run.json');
  expect(JSON.parse(readFileSync(path, 'utf8'))).toMatchObject({ version: 1 });
  writeFileSync(path, '{"version":2}');

  const onDropped = vi.fn();
  const store = new RunStore(folder, onDropped, { runs: 1, bytes: 1e6 });
  await store.keep(ours);
  expect(await store.list()).toEqual([ours]);
  expect(readFileSync(path, 'utf8')).toBe('{"version":2}');
  expect(onDropped.mock.calls[0][1].message).toContain('1 run that a newer clscope kept');
});

test('a forgotten run does not come back with its last messages', async () => {
  const folder = temporaryFolder();
  const store = new RunStore(folder, vi.fn());
  const run = summary(1, 'running');
  await Promise.all([store.keep(run), store.forget(run.id), store.append(run.id, output('late'))]);
  expect(readdirSync(folder)).toEqual([]);
});

test('a result that is kept as a file is found after its folder has moved', async () => {
  const [before, after] = [join(temporaryFolder(), 'runs'), join(temporaryFolder(), 'runs')];
  const store = new RunStore(before, vi.fn());
  const run = summary(1);
  const path = await store.tracePath(run.id);
  writeFileSync(path, '{}');
  await store.keep({ ...run, source: { kind: 'file', path, holds: 'compare' } });
  renameSync(before, after);
  expect(await new RunStore(after, vi.fn()).list()).toMatchObject([
    { source: { holds: 'compare', path: join(after, run.id, 'trace.json') } },
  ]);
});

test('a sweep that is kept as a file is still one after a restart, and outlasts later runs', async () => {
  const folder = temporaryFolder();
  const store = new RunStore(folder, vi.fn(), { runs: 2, bytes: 1e6 });
  const [sweep, ...runs] = [1, 2, 3].map((createdAt) => summary(createdAt));
  sweep.source = { kind: 'file', path: await store.tracePath(sweep.id), holds: 'bandwidth' };
  writeFileSync(sweep.source.path, '{}');
  for (const each of [sweep, ...runs]) await store.keep(each);
  expect(await new RunStore(folder, vi.fn()).list()).toEqual([runs[1], sweep]);
});
