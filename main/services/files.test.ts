import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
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
