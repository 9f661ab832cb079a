import { homedir } from 'node:os';
import { compile } from '#engine/machine/recording/testing/compile.ts';
import { expect, test, type App } from './support/fixtures.ts';
import { TimelineProbe } from './support/timeline.ts';

async function record({ page }: App, fields: Record<string, string>): Promise<void> {
  await page.getByRole('button', { name: 'Record', exact: true }).click();
  const dialog = page.getByRole('dialog', { name: 'Record a program' });
  for (const [name, text] of Object.entries(fields)) {
    await dialog.getByRole('textbox', { name }).fill(text);
  }
  await dialog.getByRole('button', { name: 'Record' }).click();
}

test('a program is recorded live, stopped, and recorded again', async ({ launchApp, folder }) => {
  const program = compile('scenarios', folder);
  const app = await launchApp();
  const timeline = new TimelineProbe(app.page);

  await app.answerMessageBox('Cancel');
  await record(app, { Program: program, Arguments: 'hanging' });
  await app.idle();
  await expect(app.runs).toHaveCount(0);

  await app.answerMessageBox('Record');
  await record(app, {});
  await expect(app.runs).toHaveText([/scenarios hanging.*Recording · 15 commands/]);
  await expect.poll(async () => (await timeline.drawn()).commandCount).toBe(15);
  await expect(app.runs).toHaveAttribute('data-status', 'running');
  await app.page.getByRole('button', { name: 'Stop', exact: true }).click();
  await expect(app.runs).toHaveText([/Stopped · 15 commands/]);

  await record(app, { Arguments: 'plain' });
  await app.idle();
  await expect(app.runs.first()).toHaveText(/scenarios plain.*12 commands/);
  await expect(app.runs.first()).toHaveAttribute('data-status', 'done');
  await app.page.getByRole('tab', { name: 'Output' }).click();
  await expect(app.page.getByText('last 105')).toBeVisible();
});

test('a command is recorded with its environment, and can be chosen again', async ({
  launchApp,
}) => {
  const app = await launchApp();
  await app.answerMessageBox('Record');
  const Arguments = `-c 'echo "It is $GREETING"'`;
  await record(app, { Program: 'sh', Arguments, Environment: 'GREETING=good day' });
  const dialog = app.page.getByRole('dialog', { name: 'Record a program' });
  await expect(dialog).toContainText('Write “day” as NAME=VALUE');
  await dialog.getByRole('button', { name: 'Cancel' }).click();
  await record(app, { Environment: 'GREETING="good day"' });
  await app.idle();
  await record(app, { Program: 'true', Arguments: '', Environment: '' });
  await app.idle();

  await app.page.getByRole('button', { name: 'Record', exact: true }).click();
  await dialog.getByRole('combobox', { name: 'Recorded before' }).selectOption({ index: 2 });
  await expect(dialog.getByRole('textbox', { name: 'Arguments' })).toHaveValue(Arguments);
  await dialog.getByRole('button', { name: 'Record' }).click();
  await app.idle();
  await app.page.getByRole('tab', { name: 'Output' }).click();
  await expect(app.page.getByText('It is good day').first()).toBeVisible();
});

test('a captured kernel opens in the workbench, and runs there', async ({ launchApp, folder }) => {
  const Program = compile('scenarios', folder);
  const app = await launchApp();
  await app.answerMessageBox('Record');
  await record(app, { Program, Arguments: 'plain', 'Kernel to capture': 'add' });
  await app.idle();
  await app.run();
  await app.idle();
  await expect(app.runs).toHaveText([/^add/, /^scenarios plain/]);
  await expect(app.runs.first()).toHaveAttribute('data-status', 'done');
});

test('a program that is missing, or uses no OpenCL, is explained', async ({ launchApp }) => {
  const app = await launchApp();
  await app.answerMessageBox('Record');
  await record(app, { Program: 'no-such-program' });
  await expect(app.page.getByRole('alert')).toContainText('no-such-program');
  await record(app, { Program: 'true' });
  await expect(app.page.getByRole('alert')).toContainText('Nothing was recorded');
  await record(app, {
    Program: '/bin/sh',
    Arguments: `-c 'echo "Not in $PWD" >&2; exit 2'`,
    'Working folder': '~',
  });
  await expect(app.page.getByRole('alert')).toHaveText(
    new RegExp(`^Not in ${homedir()}.*exit status 2`),
  );
});
