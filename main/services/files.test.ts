import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { FileAccess } from '../file-access.ts';
import { temporaryFolder } from '../testing/temporary-folder.ts';
import { fileService } from './files.ts';

async function beginOverwriting() {
  const folder = temporaryFolder();
  const path = join(folder, 'a.json');
  writeFileSync(path, 'old');
  const files = fileService(new FileAccess([], [path], () => undefined));
  const connection = new AbortController();
  const writer = await files.service.beginWrite({ path }, connection.signal);
  for (const contents of '0123456789') {
    await files.service.write({ writer, contents }, connection.signal);
  }
  return { ...files, folder, path, connection, writer };
}

test('a long write replaces the file only at its end', async () => {
  const { service, path, connection, writer } = await beginOverwriting();
  expect(readFileSync(path, 'utf8')).toBe('old');
  await service.endWrite({ writer }, connection.signal);
  expect(readFileSync(path, 'utf8')).toBe('0123456789');
});

test('a writer that goes away leaves the old file and nothing else', async () => {
  const { settled, folder, path, connection } = await beginOverwriting();
  connection.abort();
  await settled();
  expect(readFileSync(path, 'utf8')).toBe('old');
  expect(readdirSync(folder)).toEqual(['a.json']);
});

test("one connection cannot add to another's file", async () => {
  const { service, connection, writer } = await beginOverwriting();
  const other = new AbortController().signal;
  await expect(service.write({ writer, contents: 'x' }, other)).rejects.toThrow(
    'not being written',
  );
  await service.endWrite({ writer }, connection.signal);
});

function serving(texts) {
  const folder = temporaryFolder();
  const at = (name) => join(folder, name);
  for (const [name, text] of Object.entries(texts)) {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), text);
  }
  const access = new FileAccess([], [at(Object.keys(texts)[0])], () => undefined);
  return { at, access, ...fileService(access) };
}

test('unsaved text leads to sources and their headers, and opens no other kind of file', async () => {
  const { at, access, service } = serving({
    'a.jsonc': '',
    'src/a.cl': '#include <b.inl>\n#include "keys.pem"\n#include "a.cl"',
    'src/keys.pem': '',
    'inc/b.inl': '#include "../later.h"',
    'other.cl': '',
  });
  const program = { source: 'src/a.cl', options: '-I ../inc' };
  const edits = { [at('a.jsonc')]: JSON.stringify({ program, steps: [{ marker: 'm' }] }) };
  const { editable, watched } = await service.findSources({ path: at('a.jsonc'), edits });
  expect(editable).toEqual([at('src/a.cl'), at('inc/b.inl')]);
  expect(watched).toEqual(expect.arrayContaining(['src/keys.pem', 'src/b.inl', 'later.h'].map(at)));
  expect(access.forWatching(at('src/keys.pem'))).toBe(at('src/keys.pem'));
  expect(['src/keys.pem', 'other.cl'].filter((name) => access.allows(at(name)))).toEqual([]);
  await expect(service.findSources({ path: at('other.cl') })).rejects.toThrow('that you chose');
});

test('only sources and workloads can be saved along with a chosen file, and only beside it', async () => {
  const { at, service } = serving({ 'a.cl': '', 'sub/x': '' });
  const along = (name) =>
    service.saveNewTexts(['a.cl', name].map((each) => ({ path: at(each), text: 'new' })));
  for (const name of ['.profile', 'sub/b.cl'])
    await expect(along(name)).rejects.toThrow('that you chose');
  await along('a.workload.json');
  expect(await service.readText({ path: at('a.workload.json') })).toBe('new');
});

test('a file that was deleted while open is saved again with the bytes that it had', async () => {
  const bytes = Buffer.from('// \xdf\xe4\r\n', 'latin1');
  const { at, service } = serving({ 'a.cl': bytes });
  const text = await service.readText({ path: at('a.cl') });
  rmSync(at('a.cl'));
  await service.saveText({ path: at('a.cl'), text, basis: text });
  expect(readFileSync(at('a.cl'))).toEqual(bytes);
});
