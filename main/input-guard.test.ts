import { linkSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FileAccess } from './file-access.ts';
import { refuseToReplace } from './input-guard.ts';
import { temporaryFolder } from './testing/temporary-folder.ts';

test('no name of a source, a header, a data file or a trace is written to', async () => {
  const folder = temporaryFolder();
  const at = (name) => join(folder, name);
  const buffers = { a: { type: 'float', contents: { file: 'in.csv' } } };
  const files = {
    'a.workload.json': JSON.stringify({ program: 'a.cl', buffers, steps: [{ write: 'a' }] }),
    'a.cl': '#include "a.h"',
    ...{ 'a.h': '', 'in.csv': '1', 'b.cl': '', 'b.png': '', 't.json': '', 'other.json': '' },
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(at(name), text);
  symlinkSync(at('a.h'), at('soft.json'));
  linkSync(at('in.csv'), at('hard.json'));
  const inputs = [
    { path: at('a.workload.json'), parameters: {} },
    { path: at('b.cl'), form: { args: { image: 'float@b.png' } } },
    { path: at('t.json') },
  ];
  const access = new FileAccess([], [at('a.workload.json'), at('b.cl')], () => undefined);
  const allowed = [];
  for (const name of [...Object.keys(files), 'soft.json', 'hard.json', 'new.json'])
    await refuseToReplace(at(name), inputs, access).then(
      () => allowed.push(name),
      ({ message }) => expect(message).toContain(`${name} was not replaced`),
    );
  expect(allowed).toEqual(['other.json', 'new.json']);
});
