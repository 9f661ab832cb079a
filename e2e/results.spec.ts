import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from './support/fixtures.ts';
import { TimelineProbe } from './support/timeline.ts';
import {
  press,
  replaceSource,
  SCALE_KERNEL,
  showTab,
  textbox,
  writeIn,
} from './support/workbench.ts';

test('a comparison is renamed, found after a crash, saved and opened again', async ({
  launchApp,
  folder,
}) => {
  const first = await launchApp({ files: [await writeIn(folder, 'scale.cl', SCALE_KERNEL)] });
  await textbox(first, 'Global').fill('1024');
  await press(first, 'Run');
  await showTab(first, 'Compare');
  await press(first, 'Choose orderings…');
  await textbox(first, 'Rounds').fill('5');
  await press(first, 'Compare');
  const verdict = await first.page.getByRole('region', { name: 'Verdict' }).innerText();
  await first.runs.getByText('Orderings of scale').dblclick();
  await textbox(first, 'Name of the run').fill('Two orderings');
  await first.page.keyboard.press('Enter');
  await first.idle();
  await first.kill();

  const app = await launchApp();
  const shownVerdict = app.page.getByRole('region', { name: 'Verdict' });
  await app.showEarlierRun('Two orderings');
  await expect(app.runs).toContainText(['Two orderings', 'scale']);
  expect(await shownVerdict.innerText()).toBe(verdict);
  const { commands } = await new TimelineProbe(app.page, 'Timeline of out-of-order').drawn();
  expect(commands.length).toBeGreaterThan(0);

  const path = join(folder, 'saved.json');
  await app.answerSaveDialog(path);
  await app.menu('file.export-json');
  await expect(app.notices).toContainText('Saved saved.json');
  const saved = JSON.parse(await readFile(path, 'utf8'));
  expect(saved).toMatchObject({
    format: 'clscope-comparison',
    provenance: { form: { global: '1024' } },
  });
  await app.open(path);
  await expect(app.runs.first()).toContainText('saved.json');
  await expect(app.runs.first()).toHaveAttribute('data-active', 'true');
  expect(await shownVerdict.innerText()).toBe(verdict);
});

test('a tuning is marked once the size has changed, and cannot be applied', async ({
  launchApp,
  folder,
}) => {
  const app = await launchApp({ files: [await writeIn(folder, 'scale.cl', SCALE_KERNEL)] });
  const apply = app.page.getByRole('button', { name: 'Apply', exact: true });
  await textbox(app, 'Global').fill('2');
  await showTab(app, 'Tuning');
  await press(app, 'Start tuning');
  await app.page
    .getByRole('grid', { name: /^Configurations/ })
    .getByRole('row')
    .last()
    .click();
  await textbox(app, 'Global').fill('3');
  await expect(app.runs).toContainText(['Out of date']);
  await expect(app.page.getByText('Changed since')).toContainText('global 2 → 3');
  await expect(apply).toBeDisabled();
  await textbox(app, 'Global').fill('2');
  await expect(apply).toBeEnabled();
});

test('a failed run leads to its own file while another is open', async ({ launchApp, folder }) => {
  const app = await launchApp({ files: [await writeIn(folder, 'a.cl', SCALE_KERNEL)] });
  await replaceSource(app, 'a.cl', '\nkernel void broken() { nonsense; }');
  await press(app, 'Save');
  await press(app, 'Run');
  await app.open(await writeIn(folder, 'b.cl', SCALE_KERNEL));
  await app.runs.first().getByRole('button').first().click();
  await press(app, 'Go to line 2');
  await expect(textbox(app, 'a.cl').locator('.cm-activeLine')).toContainText('nonsense');
});
