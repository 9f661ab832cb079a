import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { saveEditedText, saveNewTexts } from './edited-text.ts';
import { readTextFile } from './files.ts';

function fileOf(contents) {
  const folder = mkdtempSync(join(tmpdir(), 'clscope-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'k.cl'), contents);
  return join(folder, 'k.cl');
}

const HIGH_BYTES = String.fromCharCode(...Array.from({ length: 128 }, (_, at) => 128 + at));

test.each([
  ['every byte of a code page', (code) => Buffer.from(`// ${HIGH_BYTES}\r\n${code}\r\n`, 'latin1')],
  ['UTF-8 with a mark', (code) => Buffer.from(`\ufeff// é\r\n${code}`)],
  ['UTF-16', (code) => Buffer.from(`\ufeff// ж\n${code}\n`, 'utf16le')],
  ['big-endian UTF-16', (code) => Buffer.from(`\ufeff// ж\n${code}\n`, 'utf16le').swap16()],
  ['mixed line endings', (code) => Buffer.from(`a\n}\r\n${code}\n}\nb\r\n`)],
])('an edit leaves the other bytes as they were: %s', async (_name, around) => {
  const path = fileOf(around('int x = 1;'));
  const basis = await readTextFile(path);
  expect(await saveEditedText(path, basis.replace('x = 1', 'x = 25'), basis)).toBeNull();
  expect(readFileSync(path)).toEqual(around('int x = 25;'));
});

test('a character that the file’s code page lacks is refused by its line', async () => {
  const original = Buffer.from('// \xcf\xf0\xe8\n', 'latin1');
  const path = fileOf(original);
  const basis = await readTextFile(path);
  await expect(saveEditedText(path, `${basis}// ж\n`, basis)).rejects.toThrow('on line 2');
  expect(readFileSync(path)).toEqual(original);
});

test('what another program wrote meanwhile is not replaced', async () => {
  const path = fileOf('theirs');
  expect(await saveEditedText(path, 'ours', 'old')).toEqual({ changedTo: 'theirs' });
  expect(readFileSync(path, 'utf8')).toBe('theirs');
  rmSync(path);
  expect(await saveEditedText(path, 'ours ж', 'old')).toBeNull();
  expect(readFileSync(path, 'utf8')).toBe('ours ж');
});

test('a copy is encoded like its original, and none is written if a name is taken', async () => {
  const copyOf = fileOf(Buffer.from('// \xcf\xf0\r\nold\r\n', 'latin1'));
  const copy = {
    path: `${copyOf}.copy`,
    text: (await readTextFile(copyOf)).replace('old', 'new'),
    copyOf,
  };
  await expect(saveNewTexts([copy, { path: copyOf, text: '' }])).rejects.toThrow('needs k.cl');
  expect(existsSync(copy.path)).toBe(false);
  await saveNewTexts([copy]);
  expect(readFileSync(copy.path, 'latin1')).toBe('// \xcf\xf0\r\nnew\r\n');
});
