import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { temporaryFolder } from './testing/temporary-folder.ts';
import { changesTo } from './watch-file.ts';

test('sees saves in place, saves by renaming, and a file that comes back', async () => {
  const path = join(temporaryFolder(), 'a.cl');
  writeFileSync(path, '');
  const watch = new AbortController();
  let seen = 0;
  const watching = (async () => {
    for await (const change of changesTo(path, watch.signal)) seen += Number(change === null);
  })();

  const saveByRenaming = (): void => {
    writeFileSync(`${path}~`, String(seen));
    renameSync(`${path}~`, path);
  };
  const save = (): void => writeFileSync(path, String(Math.random()));
  // The watch's first look at the file may come after a change, so this one is repeated.
  await vi.waitUntil(() => seen > 0 || void save(), { timeout: 20_000, interval: 600 });
  for (const change of [saveByRenaming, saveByRenaming, () => rmSync(path), save]) {
    const before = seen;
    change();
    await vi.waitFor(() => expect(seen).toBeGreaterThan(before), { timeout: 20_000 });
  }
  watch.abort();
  await watching;
});
