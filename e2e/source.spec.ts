import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { packageRoot } from '#system/installation/index.ts';
import { expect, test } from './support/fixtures.ts';
import {
  press,
  replaceSource,
  runAndRead,
  showTab,
  textbox,
  writeIn,
} from './support/workbench.ts';

const storing = (value: string) =>
  `kernel void store(global int* out) {\n  out[0] = ${value};\n}\n`;

test('a build error shows on its line; unsaved text runs; saving writes it', async ({
  launchApp,
  folder,
}) => {
  const path = await writeIn(folder, 'store.cl', storing('missing'));
  const app = await launchApp({ files: [path] });
  await expect(app.page.locator('.cm-line-error')).toContainText(
    /out\[0\] = missing;.*undeclared identifier/,
  );
  await press(app, 'Run');
  await expect(app.page.getByRole('alert')).toBeVisible();
  await press(app, 'Go to line 2');
  await expect(app.page.locator('.cm-activeLine')).toContainText('missing');

  await replaceSource(app, 'store.cl', storing('7'));
  await expect(app.page.locator('.cm-line-error')).toHaveCount(0);
  await expect(app.page.getByRole('region', { name: 'Build' })).toContainText(
    /Built in .* 1 kernel/,
  );
  expect((await runAndRead(app, 'out'))[0]).toBe('7');
  expect(await readFile(path, 'utf8')).toBe(storing('missing'));

  await showTab(app, 'Source');
  await textbox(app, 'store.cl').press('ControlOrMeta+Enter');
  await expect(app.runs).toHaveCount(3);
  await app.idle();
  await app.page.keyboard.press('ControlOrMeta+S');
  await expect.poll(() => readFile(path, 'utf8')).toBe(storing('7'));

  await showTab(app, 'Source');
  await textbox(app, 'store.cl').press('ControlOrMeta+Z');
  await expect(textbox(app, 'store.cl')).toContainText('missing');
});

test('a change on disk is noticed, and never costs an unsaved edit', async ({
  launchApp,
  folder,
}) => {
  const path = await writeIn(folder, 'store.cl', storing('1'));
  const app = await launchApp({ files: [path] });
  const editor = textbox(app, 'store.cl');
  await writeFile(path, storing('2'));
  await expect(editor).toContainText('= 2;');

  await replaceSource(app, 'store.cl', storing('3'));
  await writeFile(path, storing('4'));
  await expect(app.page.getByText('store.cl changed on disk')).toBeVisible();
  await press(app, 'Save');
  await expect(editor).toContainText('= 3;');
  expect(await readFile(path, 'utf8')).toBe(storing('4'));
  await press(app, 'Keep mine');
  await press(app, 'Save');
  expect(await readFile(path, 'utf8')).toBe(storing('3'));

  await replaceSource(app, 'store.cl', storing('5'));
  await writeFile(path, storing('6'));
  await press(app, 'Load from disk');
  await expect(editor).toContainText('= 6;');

  await rm(path);
  await expect(app.page.getByText('Its text is kept here')).toBeVisible();
  await press(app, 'Save');
  expect(await readFile(path, 'utf8')).toBe(storing('6'));
});

test('unsaved edits are asked about, and outlive a crash', async ({
  launchApp,
  folder,
  userData,
}) => {
  const path = await writeIn(folder, 'store.cl', storing('1'));
  let app = await launchApp({ files: [path] });
  await replaceSource(app, 'store.cl', storing('98765'));
  const asked = await app.answerMessageBox('Cancel');
  await app.open(await writeIn(folder, 'other.cl', storing('2')));
  expect((await asked()).join()).toContain('store.cl');
  await expect(textbox(app, 'store.cl')).toContainText('98765');

  await expect.poll(() => readFile(join(userData, 'settings.json'), 'utf8')).toContain('98765');
  await app.kill();
  app = await launchApp();
  await press(app, 'Continue editing');
  await expect(textbox(app, 'store.cl')).toContainText('98765');
});

test('a header is followed from when it is typed, wherever it lies, saved or not', async ({
  launchApp,
  folder,
}) => {
  const app = await launchApp({ files: [await writeIn(folder, 'store.cl', storing('1'))] });
  const build = app.page.getByRole('region', { name: 'Build' });
  await textbox(app, 'Options').fill('-I inc');
  await replaceSource(app, 'store.cl', `#include <value.inl>\n${storing('VALUE')}`);
  await expect(build).toContainText('Not built');

  await mkdir(join(folder, 'inc'));
  await writeIn(folder, 'inc/value.inl', '#include "../five.h"\n#define VALUE FIVE\n');
  const header = await writeIn(folder, 'five.h', '#define FIVE 5\n');
  await expect(build).toContainText('Built in');
  await writeFile(header, '#define FIVE 5\nconstant int a = wrong;\n');
  await build.getByRole('button', { name: /five\.h:2/ }).click();
  await expect(app.page.locator('.cm-activeLine')).toContainText('wrong');

  await showTab(app, 'store.cl');
  await press(app, 'Show in Source');
  await replaceSource(app, 'five.h', '#define FIVE 6\nconstant int b = typed;\n');
  await expect(app.page.locator('.cm-line-error')).toContainText(/identifier 'typed'/);
  await replaceSource(app, 'five.h', '#define FIVE 6\n');
  expect((await runAndRead(app, 'out'))[0]).toBe('6');
  expect(await readFile(header, 'utf8')).toContain('wrong');
});

test('saving a .c kernel in a code page changes only what was edited', async ({
  launchApp,
  folder,
}) => {
  const inCp1251 = (value: string) =>
    Buffer.from(
      `// \xdf\xe4\xf0\xee \x90\x97\n${storing(value)}`.replaceAll('\n', '\r\n'),
      'latin1',
    );
  const path = await writeIn(folder, 'store.c', inCp1251('1'));
  const app = await launchApp({ files: [path] });
  await app.page.locator('.cm-line', { hasText: 'out[0]' }).click();
  for (const key of ['End', 'ArrowLeft', '2']) await app.page.keyboard.press(key);
  for (const key of ['ControlOrMeta+End', 'Enter']) await app.page.keyboard.press(key);
  await press(app, 'Save');
  expect(await readFile(path)).toEqual(Buffer.concat([inCp1251('12'), Buffer.from('\r\n')]));

  await rm(path);
  await expect(app.page.getByText('Its text is kept here')).toBeVisible();
  const asked = await app.answerMessageBox('Cancel');
  await app.electron.evaluate(({ app }) => app.quit());
  await expect.poll(asked).toEqual([expect.stringContaining('store.c')]);
});

test('a new kernel and a new workload run, under names that open again', async ({
  launchApp,
  folder,
}) => {
  const app = await launchApp();
  await app.answerSaveDialog(join(folder, 'first'));
  await app.page.getByRole('button', { name: 'New kernel' }).click();
  await expect(textbox(app, 'first.cl')).toContainText('kernel void');
  await runAndRead(app, 'output');

  await app.answerSaveDialog(join(folder, 'job.json'));
  await app.menu('file.new-workload');
  await expect(app.page.getByRole('tab', { name: 'job.cl' })).toBeVisible();
  await runAndRead(app, 'output');

  const job = join(folder, 'job.workload.json');
  const text = await readFile(job, 'utf8');
  await app.open(join(folder, 'first.cl'));
  await app.answerSaveDialog(join(folder, 'job'));
  const asked = await app.answerMessageBox('Cancel');
  await press(app, 'Save as workload…');
  expect((await asked()).join()).toContain('Replace job.workload.json?');
  expect(await readFile(job, 'utf8')).toBe(text);

  await app.open(job);
  await replaceSource(app, 'job.workload.json', text.replace('job.cl', 'first.cl'));
  await expect(app.page.getByRole('tab', { name: /\.cl$/ })).toHaveText(['first.cl']);
});

test('a sample is saved as a copy, with its source', async ({ launchApp, folder }) => {
  const sample = join(packageRoot, 'sample-kernels', 'diamond');
  const original = await readFile(join(sample, 'diamond.cl'), 'utf8');
  const app = await launchApp({ files: [join(sample, 'diamond.workload.json')] });
  await showTab(app, 'diamond.cl');
  await replaceSource(app, 'diamond.cl', `// mine\n${original}`);

  const taken = await writeIn(folder, 'my.workload.json', '// precious');
  await app.answerSaveDialog(join(folder, 'my.cl'));
  await press(app, 'Save a copy…');
  await expect(app.notices).toContainText('a different file has that name');
  expect(await readFile(taken, 'utf8')).toBe('// precious');

  await mkdir(join(folder, 'copy'));
  await app.answerSaveDialog(join(folder, 'copy', 'my.cl'));
  await press(app, 'Save a copy…');
  await expect(app.page.getByRole('tab', { name: 'my.workload.json' })).toBeVisible();
  await expect(app.page.getByRole('region', { name: 'Build' })).toContainText('Built in');
  expect(await readFile(join(folder, 'copy', 'my.cl'), 'utf8')).toMatch(/^\/\/ mine\n/);
  expect(await readFile(join(sample, 'diamond.cl'), 'utf8')).toBe(original);
});

test('a workload shows its faults in place, and its graph follows the text', async ({
  launchApp,
  folder,
}) => {
  await writeIn(folder, 'store.cl', storing('1'));
  const workload = (steps: string) => `{
  // Comments are allowed.
  "program": "store.cl",
  "buffers": { "out": { "type": "int", "count": 1 } },
  "steps": [${steps}],
}`;
  const launch = '{ "kernel": "store", "global": 1 }';
  const app = await launchApp({
    files: [await writeIn(folder, 'a.workload.json', workload(launch))],
  });
  const graph = app.page.getByRole('group', { name: 'Dependency graph' }).getByRole('img');
  await expect(graph).toHaveAccessibleName('1 step with 0 dependencies');

  await replaceSource(app, 'a.workload.json', workload(launch.replace('global', 'globel')));
  await expect(app.page.locator('.cm-line-error')).toContainText(/"steps".*"global"/);
  await replaceSource(app, 'a.workload.json', workload(`${launch}, { "read": "uot" }`));
  await expect(app.page.locator('.cm-line-error')).toContainText(
    /"steps".*no buffer or image "uot"/,
  );
  await replaceSource(app, 'a.workload.json', workload(`${launch}, { "read": "out" }`));
  await expect(graph).toHaveAccessibleName('2 steps with 1 dependency');
});

test('a .c kernel and a sweep open as what they are, and a failed run leads to its own file', async ({
  launchApp,
  folder,
}) => {
  const sweep = join(packageRoot, 'e2e/fixtures/first-release/project/cpu.bandwidth.json');
  const broken = await writeIn(folder, 'broken.c', storing('missing'));
  let app = await launchApp({ files: [sweep] });
  const tab = (name: string) => app.page.getByRole('tab', { name, selected: true });
  await expect(tab('Bandwidth')).toBeVisible();

  const input = await app.page.context().newCDPSession(app.page);
  const drag = { x: 600, y: 300, data: { items: [], files: [broken], dragOperationsMask: 1 } };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await input.send('Input.dispatchDragEvent', { type, ...drag });
  await expect(tab('broken.c')).toBeVisible();
  await press(app, 'Run');

  await app.close();
  app = await launchApp();
  await app.page.getByRole('button', { name: 'Earlier runs' }).click();
  await expect(app.page.getByRole('button', { name: 'Go to line 2' })).toBeVisible();
  await app.open(await writeIn(folder, 'other.cl', storing('1')));
  await press(app, 'Go to line 2');
  await expect(tab('broken.c')).toBeVisible();
  await expect(app.page.locator('.cm-activeLine')).toContainText('missing');
});
