import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import {
  chmod,
  type FileHandle,
  mkdir,
  open,
  readdir,
  readFile,
  rm,
  symlink,
  writeFile,
} from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { electronPath } from '#system/installation/electron.js';
import { packageRoot } from '#system/installation/index.ts';
import { commandLine } from './support/app.ts';
import { expect, test } from './support/fixtures.ts';
import { TimelineProbe } from './support/timeline.ts';
import { writeSyntheticTrace } from './support/traces.ts';

test('a trace is saved unchanged, and exported in each format', async ({ launchApp, folder }) => {
  const original = await writeSyntheticTrace(folder, 'a.json', 5000);
  const app = await launchApp({ files: [original] });
  await expect(app.runs).toHaveText([/a\.json.*5,000 commands/]);

  async function exported(format: string, name: string): Promise<Buffer> {
    await app.answerSaveDialog(join(folder, name));
    await app.menu(`file.export-${format}`);
    await expect(app.notices).toContainText(`Saved ${name}.`);
    return readFile(join(folder, name));
  }
  const bytes = await readFile(original);
  expect((await exported('json', 'b.json')).equals(bytes)).toBe(true);
  expect(gunzipSync(await exported('json', 'b.json.gz')).equals(bytes)).toBe(true);
  expect(
    String(await exported('csv', 'b.csv'))
      .trimEnd()
      .split('\n'),
  ).toHaveLength(5001);
  await exported('chrome', 'c.json');
  await app.open(join(folder, 'b.json.gz'), join(folder, 'c.json'));
  await expect(app.runs).toHaveText([/c\.json/, /b\.json\.gz/, /a\.json/]);
  await expect(app.runs.filter({ hasText: '5,000 commands' })).toHaveCount(3);
});

test('what the command line saved opens as what it is, and is current', async ({
  launchApp,
  folder,
}) => {
  const workload = {
    program: 'k.cl',
    buffers: { a: { type: 'int', count: 2 } },
    steps: [{ kernel: 'k', global: 2 }],
  };
  await writeFile(
    join(folder, 'k.cl'),
    'kernel void k(global int* a) { a[get_global_id(0)] = 1; }',
  );
  await writeFile(join(folder, 'k.workload.json'), JSON.stringify(workload));
  const commands = {
    'Elapsed time': 'compare k.workload.json --orderings in-order,out-of-order --rounds 4',
    'Time of k': 'tune k.workload.json --try 1 --repeat 1',
    'Rate against size': 'bandwidth --sizes 4K,64K',
  };
  const app = await launchApp({ files: [join(folder, 'k.workload.json')] });
  for (const [chart, command] of Object.entries(commands)) {
    const words = [
      join(packageRoot, 'out/cli/clscope.js'),
      ...command.split(' '),
      '-o',
      `${chart}.json`,
    ];
    await promisify(execFile)(process.execPath, words, { cwd: folder });
    await app.open(join(folder, `${chart}.json`));
    await expect(app.page.getByRole('figure', { name: chart })).toBeVisible();
  }
  await expect(app.runs.filter({ hasText: 'Out of date' })).toHaveCount(0);
  await writeFile(join(folder, 'k.cl'), 'kernel void k(global int* a) {}');
  await expect(app.runs.filter({ hasText: 'Out of date' })).toHaveCount(2);
});

test('no export replaces an input, by any name', async ({ launchApp, folder }) => {
  const trace = await writeSyntheticTrace(folder, 'a.json', 10);
  const files = { 'k.cl': '#include "k.h"\nkernel void k() {}', 'k.h': '// mine' };
  for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text);
  await symlink(join(folder, 'k.h'), join(folder, 'link.json'));
  const app = await launchApp({ files: [join(folder, 'k.cl'), trace] });
  for (const [format, name] of [
    ['json', 'k.cl'],
    ['json', 'link.json'],
    ['csv', 'a.json'],
    ['svg', 'k.h'],
  ]) {
    const before = await readFile(join(folder, name), 'utf8');
    await app.answerSaveDialog(join(folder, name));
    await app.menu(`file.export-${format}`);
    await expect(app.notices).toContainText(`${name} was not replaced`);
    expect(await readFile(join(folder, name), 'utf8')).toBe(before);
  }
});

test('the beginning of a large trace is drawn while the rest loads, which can be stopped', async ({
  launchApp,
  folder,
}) => {
  const bytes = await readFile(await writeSyntheticTrace(folder, 'whole.json', 40_000));
  // A pipe holds the rest back for as long as the test likes.
  const pipe = join(folder, 'slow.json');
  await promisify(execFile)('mkfifo', [pipe]);
  const app = await launchApp();
  const timeline = new TimelineProbe(app.page);
  const half = Math.floor(bytes.length / 2);

  async function openHalf(): Promise<FileHandle> {
    await app.answerOpenDialog(pipe);
    await app.menu('file.open');
    const writer = await open(pipe, 'w');
    await writer.writeFile(bytes.subarray(0, half));
    await expect(app.runs.first()).toContainText('Reading');
    const { commandCount } = await timeline.drawn();
    expect(commandCount).toBeGreaterThan(0);
    expect(commandCount).toBeLessThan(40_000);
    return writer;
  }

  let writer = await openHalf();
  await writer.writeFile(bytes.subarray(half));
  await writer.close();
  await app.idle();
  expect((await timeline.drawn()).commandCount).toBe(40_000);

  writer = await openHalf();
  await app.page.getByRole('button', { name: 'Stop', exact: true }).click();
  await app.idle();
  await expect(app.runs.first()).toContainText('Stopped');
  await writer.close();
});

test('a cut-off trace opens as far as it goes, and others are refused by name', async ({
  launchApp,
  folder,
}) => {
  const whole = await readFile(await writeSyntheticTrace(folder, 'whole.json', 100), 'utf8');
  const files = {
    'cut.json': whole.slice(0, whole.indexOf('{"id":60,') + 12),
    'newer.json': '{"format":"clscope-trace","version":99,"commands":[]}',
    'notes.txt': 'Buy milk',
  };
  for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text);
  const app = await launchApp();
  await app.open(...[...Object.keys(files), 'absent.json'].map((name) => join(folder, name)));

  await expect(app.runs).toHaveText([/cut\.json.*60 commands/]);
  await expect(app.page.getByText(/not the whole run.*cut off/)).toBeVisible();
  await expect(app.notices.getByRole('alert')).toHaveText([
    /newer\.json.*version 99/,
    /notes\.txt/,
    /absent\.json.*no such file/,
  ]);
});

test('files arrive by drop, from a second clscope, and from the recent ones', async ({
  launchApp,
  folder,
  userData,
}) => {
  const dropped = await writeSyntheticTrace(folder, 'dropped.json', 10);
  await writeSyntheticTrace(folder, 'second.json', 20);
  let app = await launchApp();

  const input = await app.page.context().newCDPSession(app.page);
  const drag = { x: 600, y: 300, data: { items: [], files: [dropped], dragOperationsMask: 1 } };
  await input.send('Input.dispatchDragEvent', { type: 'dragEnter', ...drag });
  await input.send('Input.dispatchDragEvent', { type: 'dragOver', ...drag });
  const invitation = app.page.getByText('Drop a kernel, a workload or a trace to open it');
  await expect(invitation).toBeVisible();
  await input.send('Input.dispatchDragEvent', { type: 'drop', ...drag });
  await expect(app.runs).toHaveText([/dropped\.json.*10 commands/]);
  await expect(invitation).toBeHidden();

  await promisify(execFile)(electronPath(), commandLine(userData, ['second.json']), {
    cwd: folder,
  });
  await expect(app.runs).toHaveText([/second\.json.*20 commands/, /dropped/]);
  await app.idle();
  await app.close();

  app = await launchApp();
  const recent = await app.electron.evaluate(({ Menu }) => {
    const file = Menu.getApplicationMenu()!.items.find(({ label }) => label === '&File')!;
    const { items } = file.submenu!.items.find(({ label }) => label === 'Open Recent')!.submenu!;
    items[1].click();
    return items.slice(0, 2).map(({ label }) => label);
  });
  expect(recent).toEqual([join(folder, 'second.json'), dropped]);
  await expect(app.runs).toHaveText([/dropped\.json.*10 commands/, /second/]);
});

test('a run whose file has gone says so', async ({ launchApp, folder }) => {
  const path = await writeSyntheticTrace(folder, 'a.json', 10);
  await (await launchApp({ files: [path] })).close();
  await rm(path);
  const app = await launchApp();
  await app.showEarlierRun('a.json');
  await expect(app.page.getByText(/Cannot read .*a\.json/).first()).toBeVisible();

  await writeSyntheticTrace(folder, 'a.json', 12);
  await app.runs.getByText('a.json').click();
  await expect(app.runs).toHaveText([/12 commands/]);
});

test('a full disk or a read-only folder is named, and costs nothing', async ({
  launchApp,
  folder,
}) => {
  test.skip(!existsSync('/dev/full'), 'This system has no device that is always full.');
  const trace = await writeSyntheticTrace(folder, 'a.json', 1000);
  const locked = join(folder, 'locked');
  await mkdir(locked);
  await writeFile(join(locked, 'old.json'), 'old');
  await chmod(locked, 0o555);
  await symlink('/dev/full', join(folder, 'full.json'));

  // Root may write anywhere, unless it starts the app without that right.
  const executable = join(folder, 'start.sh');
  const lesser = process.getuid?.() === 0 ? 'setpriv --bounding-set=-dac_override' : '';
  await writeFile(executable, `#!/bin/sh\nexec ${lesser} "$ELECTRON" "$@"`, { mode: 0o755 });
  const env = { ELECTRON: electronPath() };
  const app = await launchApp({ files: [trace], executable, env });

  for (const [path, message] of [
    ['full.json', /full\.json: the disk is full/],
    ['locked/old.json', /old\.json: permission is denied/],
    ['fine.json', 'Saved fine.json.'],
  ] as const) {
    await app.answerSaveDialog(join(folder, path));
    await app.menu('file.export-json');
    await expect(app.notices).toContainText(message);
  }
  expect(await readdir(locked)).toEqual(['old.json']);
  expect(await readFile(join(locked, 'old.json'), 'utf8')).toBe('old');
  await chmod(locked, 0o755);
});
