import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { FileAccess } from './file-access.ts';
import { temporaryFolder } from './testing/temporary-folder.ts';
import { WorkloadGuard } from './workload-guard.ts';

const steps = [{ marker: 'm' }];

function setUp(answer: boolean) {
  const folder = temporaryFolder();
  const at = (name: string) => join(folder, name);
  mkdirSync(at('job/data'), { recursive: true });
  for (const name of ['job/data/a.npy', 'job/notes.key', 'far.npy', 'chosen.txt', 'k.cl']) {
    writeFileSync(at(name), 'contents');
  }
  const path = at('job/a.workload.json');
  const access = new FileAccess([], [path, at('chosen.txt')], () => undefined);
  const confirm = vi.fn(() => Promise.resolve(answer));
  const guard = new WorkloadGuard(access, confirm);
  const admit = (document: object, purpose: 'build' | 'run' = 'run') =>
    guard.admit({ path, edits: { [path]: JSON.stringify({ steps, ...document }) } }, purpose);
  return { at, path, access, confirm, guard, admit };
}

const bufferOf = (file: string) => ({ buffers: { a: { type: 'char', contents: { file } } } });

test('asks nothing for sources, its own data, chosen files and files that are missing', async () => {
  const { confirm, admit } = setUp(false);
  for (const file of ['data/a.npy', '../chosen.txt', 'missing.txt', 'data']) {
    await admit({ program: '../k.cl', ...bufferOf(file) });
  }
  await admit(bufferOf('notes.key'), 'build');
  expect(confirm).not.toHaveBeenCalled();
});

test('refuses any other file, wherever the workload names it', async () => {
  const { at, admit } = setUp(false);
  const file = 'notes.key';
  const documents = [
    bufferOf(file),
    { buffers: { a: { part: 'b[0:1]', expect: { file } } } },
    { images: { a: { contents: { file } } } },
    { steps: [{ repeat: 2, steps: [{ chunks: 2, steps, ...bufferOf(file) }] }] },
    { program: file },
    { programs: { p: { binary: file } } },
  ];
  for (const document of documents) {
    await expect(admit(document)).rejects.toThrow(`not allowed to read ${at('job/notes.key')}`);
  }
  for (const far of ['../far.npy', `${at('job')}/../far.npy`]) {
    await expect(admit(bufferOf(far))).rejects.toThrow(`not allowed to read ${at('far.npy')}`);
  }
});

test('asks once for a file, which stays shut to the page itself', async () => {
  const { at, access, confirm, admit } = setUp(true);
  await admit(bufferOf('notes.key'));
  await admit(bufferOf('notes.key'));
  expect(confirm.mock.calls).toEqual([[[at('job/notes.key')]]]);
  expect(access.allows(at('job/notes.key'))).toBe(false);
});

test('hands on the text that it checked', async () => {
  const { path, guard } = setUp(false);
  const text = JSON.stringify({ steps });
  writeFileSync(path, text);
  expect(await guard.admit({ path }, 'run')).toEqual({ path, edits: { [path]: text } });
});
