import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findInputs, packParcel } from './parcel.ts';

const PLACES = { home: '/far', trees: '/far/my trees', outputs: '/far/outputs' };

function folderWith(files: (folder: string) => Record<string, string>): string {
  const folder = mkdtempSync(join(tmpdir(), 'clscope é '));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files(folder))) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

async function pack(name, request) {
  const parcel = await packParcel(name, request, {}, await findInputs(name, request), PLACES, 7);
  const tree = parcel.order.options.folder.slice(0, -process.cwd().length);
  const names = parcel.order.files.map(({ path }) => path.replace(/.*clscope é \w+\//, ''));
  return { ...parcel, tree, names };
}

test('full paths in a workload and its sources lead into the tree, and come back as they were', async () => {
  const folder = folderWith((folder) => ({
    'w.workload.json': `// Mine\n${JSON.stringify({
      program: { source: 'k.cl', options: `-I "${folder}/inc" -I /only/there` },
      buffers: { a: { type: 'uchar', contents: { file: `${folder}/data/a.raw` } } },
      steps: [{ write: 'a' }],
    })}`,
    'k.cl': `#include "a.h"\n#include "${folder}/b.h"\nconstant char s[] = "${folder}/b.h";`,
    'inc/a.h': '',
    'b.h': 'b',
    'data/a.raw': 'abc',
    'notes.txt': 'not named',
  }));
  const target = { path: join(folder, 'w.workload.json') };
  const { names, contents, paths, tree, order } = await pack('run', { target });
  expect(names).toEqual(['b.h', 'data/a.raw', 'inc/a.h', 'k.cl', 'w.workload.json']);
  expect(order.request.target.path).toBe(tree + target.path);
  const [source, workload] = [...contents.values()].flatMap(({ text }) => text ?? []);
  expect(source).toContain(`"${tree}${folder}/b.h"\nconstant char s[] = "${folder}/b.h"`);
  expect(workload).toContain(`-I \\"${tree}${folder}/inc\\" -I /only/there`);
  expect(workload).toContain(`"file":"${tree}${folder}/data/a.raw"`);
  expect(JSON.stringify(paths.back([order.request, source, workload]))).not.toContain('/far');
  expect((await pack('inspect', { target })).names).not.toContain('data/a.raw');
});

test('a form and unsaved edits are moved, and the same files always get the same tree', async () => {
  const folder = folderWith(() => ({
    'k.cl': '#include NAME',
    'x.h': '',
    'a.npy': '',
    'b.npy': '',
  }));
  const form = { options: `-I${folder.replaceAll(' ', '\\ ')}`, args: { a: `@${folder}/a.npy` } };
  const target = { path: join(folder, 'k.cl'), form, edits: { [join(folder, 'new.h')]: 'x' } };
  const { order, paths, tree, names } = await pack('run', { target });
  expect(names).toEqual(['a.npy', 'k.cl', 'x.h']);
  expect(order.request.target.form.args.a).toBe(`@${tree}${folder}/a.npy`);
  expect(order.request.target.edits).toEqual({ [`${tree}${folder}/new.h`]: 'x' });
  expect(paths.back(order.request)).toEqual({ target });
  expect((await pack('run', { target })).tree).toBe(tree);
  writeFileSync(join(folder, 'x.h'), 'edited');
  expect((await pack('run', { target })).tree).not.toBe(tree);
});

test('only what a job was to write comes back', async () => {
  const folder = folderWith(() => ({ 'k.cl': '', 'add.workload.json': '' }));
  const run = await pack('run', { target: { path: `${folder}/k.cl` }, dumps: { a: '/d/a.npy' } });
  expect(run.homeOf(run.order.request.dumps.a)).toEqual({ path: '/d/a.npy', mayReplace: true });
  expect(run.homeOf('/far/outputs/7/0/other')).toBeNull();

  const capture = { kernel: 'add', folder };
  const { order, homeOf } = await pack('record', { program: 'a', args: [folder], folder, capture });
  const saves = order.request.capture.folder;
  expect(order.request).toMatchObject({ args: [folder], folder });
  expect(order.takenNames).toContain(`${saves}/add.workload.json`);
  expect(homeOf(`${saves}/b.raw`)).toEqual({ path: `${folder}/b.raw`, mayReplace: false });
  expect(homeOf(`${saves}/../b.raw`)).toBeNull();
});
