import { randomUUID } from 'node:crypto';
import { readdirSync, statSync, truncateSync, writeFileSync } from 'node:fs';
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

test('a run too large to keep is given up whole, and said so once', async () => {
  const folder = temporaryFolder();
  const onDropped = vi.fn();
  const store = new RunStore(folder, onDropped, { runs: 10, bytes: 1500 });
  const run = summary(1, 'running');
  await store.keep(run);
  for (let at = 0; at < 5; at++) await store.append(run.id, output('x'.repeat(400)));
  await store.keep({ ...run, status: 'done' });
  expect(readdirSync(folder)).toEqual([]);
  expect(onDropped).toHaveBeenCalledExactlyOnceWith(
    [run.id],
    expect.objectContaining({ message: expect.stringContaining('larger than 1.46 KiB') }),
  );
});

test('a forgotten run does not come back with its last messages', async () => {
  const folder = temporaryFolder();
  const store = new RunStore(folder, vi.fn());
  const run = summary(1, 'running');
  await Promise.all([store.keep(run), store.forget(run.id), store.append(run.id, output('late'))]);
  expect(readdirSync(folder)).toEqual([]);
});
