import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../cli/testing/run-cli.ts';
import { readTextFile, writeFileAtomically } from './files.ts';

test('a write that fails midway leaves the old file, and nothing else', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'a'), 'old');
  function* failing() {
    yield 'new';
    throw new Error('interrupted');
  }
  await expect(writeFileAtomically(join(folder, 'a'), failing())).rejects.toThrow('interrupted');
  expect(readdirSync(folder)).toEqual(['a']);
  expect(readFileSync(join(folder, 'a'), 'utf8')).toBe('old');
});

test('a write removes what a killed one left, and no other file', async () => {
  const folder = scratchFolder();
  const [abandoned, underWay] = [randomUUID(), randomUUID()].map((id) => `.clscope-${id}.tmp`);
  const users = '.clscope-notes.tmp';
  for (const name of [abandoned, underWay, users]) writeFileSync(join(folder, name), 'part');
  for (const name of [abandoned, users]) utimesSync(join(folder, name), 0, 0);
  await writeFileAtomically(join(folder, 'a'), 'new');
  expect(readdirSync(folder).sort()).toEqual([underWay, users, 'a']);
});

test('a write keeps a link, and its target’s permissions', async () => {
  const [target, link] = ['target', 'link'].map(
    (
      (folder) => (name) =>
        join(folder, name)
    )(scratchFolder()),
  );
  writeFileSync(target, 'old');
  chmodSync(target, 0o600);
  symlinkSync(target, link);
  await writeFileAtomically(link, ['n', 'ew']);
  expect([
    lstatSync(link).isSymbolicLink(),
    statSync(target).mode & 0o777,
    readFileSync(target, 'utf8'),
  ]).toEqual([true, 0o600, 'new']);
});

test.each([
  ['/dev/full', 'the disk is full'],
  ['/no/such/folder/a', 'there is no such file or folder'],
  ['/', 'it is a folder'],
])('writing %s says that %s', async (path, cause) => {
  await expect(writeFileAtomically(path, 'text')).rejects.toThrow(
    `Cannot write ${path}: ${cause}.`,
  );
});

test.each([
  Buffer.from('\ufeff// é\r\nx'),
  Buffer.from('\ufeff// é\r\nx', 'utf16le'),
  Buffer.from('// é\nx', 'utf16le'),
  Buffer.from('// é\rx', 'latin1'),
])('text is read the same however it was saved', async (bytes) => {
  const path = join(scratchFolder(), 'a.cl');
  writeFileSync(path, bytes);
  expect(await readTextFile(path)).toBe('// é\nx');
});
