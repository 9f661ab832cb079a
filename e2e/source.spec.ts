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

test('an included file has a tab, and a change to it builds again', async ({
  launchApp,
  folder,
}) => {
  const header = await writeIn(folder, 'value.h', '#define VALUE 5\n');
  const path = await writeIn(folder, 'store.cl', `#include "value.h"\n${storing('VALUE')}`);
  const app = await launchApp({ files: [path] });
  await writeFile(header, '#define VALUE 5\nint broken(\n');
  await expect(app.page.getByRole('region', { name: 'Build' })).toContainText('Not built');
  await showTab(app, 'value.h');
  await replaceSource(app, 'value.h', '#define VALUE 6\n');
  await press(app, 'Save');
  expect((await runAndRead(app, 'out'))[0]).toBe('6');
});

test('a sample is saved as a copy, with its source', async ({ launchApp, folder }) => {
  const sample = join(packageRoot, 'sample-kernels', 'diamond');
  const original = await readFile(join(sample, 'diamond.cl'), 'utf8');
  const app = await launchApp({ files: [join(sample, 'diamond.workload.json')] });
  await showTab(app, 'diamond.cl');
  await replaceSource(app, 'diamond.cl', `// mine\n${original}`);

  const taken = await writeIn(folder, 'diamond.cl', '// precious');
  await app.answerSaveDialog(join(folder, 'mine.workload.json'));
  await press(app, 'Save a copy…');
  await expect(app.notices).toContainText('a different file has that name');
  expect(await readFile(taken, 'utf8')).toBe('// precious');

  await mkdir(join(folder, 'copy'));
  await app.answerSaveDialog(join(folder, 'copy', 'mine.workload.json'));
  await press(app, 'Save a copy…');
  await expect(app.page.getByRole('tab', { name: 'mine.workload.json' })).toBeVisible();
  await expect(app.page.getByRole('region', { name: 'Build' })).toContainText('Built in');
  expect(await readFile(join(folder, 'copy', 'diamond.cl'), 'utf8')).toMatch(/^\/\/ mine\n/);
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
