import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { installation } from '#system/installation/index.ts';
import type { App } from '../support/app.ts';
import { writeKernel } from '../support/kernels.ts';
import { TimelineProbe } from '../support/timeline.ts';
import {
  press,
  replaceSource,
  runAndRead,
  select,
  showTab,
  textbox,
  writeIn,
} from '../support/workbench.ts';
import { PASSPHRASE } from './bare-machine.ts';
import { expect, expectNoProcess, installProgram, test } from './fixtures.ts';

const filling = (value: string) =>
  `kernel void fill(global int* out) { out[get_global_id(0)] = ${value}; }\n`;

async function addMachine(app: App, destination: string, prefix = ''): Promise<void> {
  await select(app, 'Device').selectOption({ label: 'Add a machine…' });
  await textbox(app, 'Destination').fill(destination);
  await textbox(app, 'Prefix').fill(prefix);
  await app.page.getByRole('dialog').getByRole('button', { name: 'Connect' }).click();
}

const rowOf = ({ page }: App) => page.getByRole('list', { name: 'Machines' }).getByRole('listitem');

test('a machine is added, and a kernel’s commands arrive from it live', async ({
  launchApp,
  machine,
}) => {
  rmSync(join(machine.home, '.cache'), { recursive: true, force: true });
  const files = [join(installation.samples, 'diamond/diamond.workload.json')];
  const app = await launchApp({ env: machine.env, files });
  await addMachine(app, '-oProxyCommand=false');
  await expect(app.page.getByRole('dialog')).toContainText('with no options');
  await app.page.keyboard.press('Escape');

  await addMachine(app, 'far');
  await expect(
    rowOf(app).getByRole('progressbar', { name: /^Copying clscope to far/ }),
  ).toBeVisible();
  await expect(rowOf(app)).toContainText(/Connected.*1 device/);
  await expect(select(app, 'Device')).toHaveValue('0@far');

  await press(app, 'Run');
  await expect(app.runs.first()).toHaveAttribute('data-status', 'done');
  await textbox(app, 'Repeat').fill('5000');
  await app.run();
  await expect(app.runs).toHaveCount(2);
  const timeline = new TimelineProbe(app.page);
  const counts = new Set<number>();
  await expect
    .poll(async () => counts.add((await timeline.drawn()).commandCount).size, { intervals: [50] })
    .toBeGreaterThan(3);
  await expect(app.runs.first()).toHaveAttribute('data-status', 'running');
  expect(machine.pidOf('worker.js')).toBeDefined();

  machine.link.cut();
  await expect(app.page.getByRole('alert')).toContainText('The connection to far was lost');
  expect((await timeline.drawn()).commandCount).toBeGreaterThan(0);
  await expectNoProcess(machine);

  await textbox(app, 'Repeat').fill('1');
  await press(app, 'Run');
  await expect(app.runs.first()).toHaveAttribute('data-status', 'done');
  await app.close();
  await expectNoProcess(machine);
});

test('edits, Stop and recording work there, and the machine is kept', async ({
  launchApp,
  machine,
  folder,
}) => {
  const files = [await writeIn(folder, 'fill.cl', filling('1'))];
  let app = await launchApp({ env: machine.env, files });
  const asked = await app.answerMessageBox('Allow');
  await addMachine(app, 'box', 'env PLACE=node7');
  await expect(select(app, 'Device')).toHaveValue('0@box');
  expect(await asked()).toEqual([expect.stringContaining('env PLACE=node7')]);
  await app.close();

  app = await launchApp({ env: machine.env, files });
  await expect(select(app, 'Device')).toHaveValue('0@box');
  await showTab(app, 'Source');
  await replaceSource(app, 'fill.cl', filling('nothing'));
  await expect(app.page.getByText(/undeclared identifier 'nothing'/).first()).toBeVisible();
  await replaceSource(app, 'fill.cl', filling('42'));
  expect((await runAndRead(app, 'out'))[0]).toBe('42');
  await expect(app.page.getByText('Out of date')).toHaveCount(0);

  await app.answerMessageBox('Don’t Save');
  await app.open(await writeKernel(folder, 'endless'));
  await app.run();
  await expect.poll(() => machine.pidOf('worker.js')).toBeDefined();
  await press(app, 'Stop');
  expect(machine.pidOf('worker.js')).toBeUndefined();

  installProgram(machine, 'scenarios');
  await app.answerMessageBox('Record');
  await app.page.getByRole('button', { name: 'Record', exact: true }).click();
  const dialog = app.page.getByRole('dialog', { name: 'Record a program on box' });
  await textbox(app, 'Program').fill('sh');
  await textbox(app, 'Arguments').fill(`-c 'echo "On $PLACE in $PWD"; exec ./scenarios hanging'`);
  await dialog.getByRole('button', { name: 'Record' }).click();
  await expect(app.runs.first()).toContainText('15 commands');
  await expect(app.page.getByText('On node7 in /home/guest')).toBeVisible();
  await app.kill();
  await expectNoProcess(machine);
});

test('ssh’s questions are asked in the window, and no answer is kept', async ({
  launchApp,
  machine,
  userData,
}) => {
  const app = await launchApp({ env: machine.env });
  const question = app.page.getByRole('dialog', { name: /^Connecting to/ });
  await addMachine(app, 'stranger');
  await expect(question).toContainText(/authenticity of host[^]*SHA256:/);
  await question.getByRole('button', { name: 'Cancel' }).click();
  await expect(rowOf(app)).toContainText('Not connected');
  await expect(select(app, 'Device')).not.toHaveValue(/@/);
  await press(app, 'Remove stranger');

  await addMachine(app, 'impostor');
  await expect(rowOf(app).getByRole('alert')).toContainText('not the one that ssh knows');
  await press(app, 'Remove impostor');

  await addMachine(app, 'locked');
  const secret = question.getByLabel(/passphrase for key/);
  for (const answer of ['wrong', PASSPHRASE]) {
    await expect(secret).toHaveValue('');
    await secret.fill(answer);
    await secret.press('Enter');
  }
  await expect(select(app, 'Device')).toHaveValue('0@locked');
  await press(app, 'Disconnect');
  await expectNoProcess(machine);
  await app.close();
  const settings = readFileSync(join(userData, 'settings.json'), 'utf8');
  expect(JSON.parse(settings).machines).toEqual([{ destination: 'locked' }]);
  expect(settings).not.toContain('sesame');
});
