import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FileAccess } from './file-access.ts';
import { temporaryFolder } from './testing/temporary-folder.ts';

const forget = (): void => undefined;

test('a chosen file opens neither its neighbours nor its folder', async () => {
  const access = new FileAccess([], [], forget);
  access.choose(['/work/a.cl']);
  expect(await access.forWriting('/work/sub/../a.cl')).toBe('/work/a.cl');
  for (const path of ['/work/b.cl', '/work', '/work/a.cl/../b.txt', 'a.cl', '/work/a.cl.bak']) {
    await expect(access.forReading(path)).rejects.toThrow('only files that you chose');
  }
});

test('samples can be read, but not written or climbed out of', async () => {
  const access = new FileAccess(['/app/samples'], [], forget);
  expect(await access.allows('/app/samples/blur/blur.cl')).toBe(true);
  expect(await access.allows('/app/samples/../package.json')).toBe(false);
  expect(await access.allows('/app/samples-private/a.cl')).toBe(false);
  await expect(access.forWriting('/app/samples/blur/blur.cl')).rejects.toThrow('overwritten');
});

test('follows a workload to its sources and their includes, and to nothing else', async () => {
  const folder = temporaryFolder();
  const at = (name: string): string => join(folder, name);
  mkdirSync(at('src'));
  writeFileSync(at('a.workload.json'), '{"programs": {"p": "src/a.cl"}, "x": "notes.txt"}');
  writeFileSync(at('src/a.cl'), '#include "../common.h"\n#include "a.cl"');
  const access = new FileAccess([], [at('a.workload.json')], forget);
  access.grantSources([at('built.cl'), at('keys.pem')]);
  const names = ['src/a.cl', 'common.h', 'built.cl', 'notes.txt', 'other.cl', 'keys.pem'];
  const allowed = await Promise.all(names.map((name) => access.allows(at(name))));
  expect(allowed).toEqual([true, true, true, false, false, false]);
});

test('remembers the latest choices, and no grants', () => {
  let remembered: string[] = [];
  const access = new FileAccess([], [], (paths) => (remembered = paths));
  access.grant('/granted');
  access.choose(Array.from({ length: 600 }, (_, at) => `/${at}`));
  access.choose(['/0']);
  expect([remembered.length, remembered[0], remembered.at(-1)]).toEqual([500, '/101', '/0']);
});
