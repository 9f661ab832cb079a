import { join } from 'node:path';
import axe from 'axe-core';
import { packageRoot } from '#system/installation/index.ts';
import { expect, test, type App } from './support/fixtures.ts';
import { writeKernel } from './support/kernels.ts';
import { TimelineProbe } from './support/timeline.ts';
import {
  press,
  replaceSource,
  SCALE_KERNEL,
  select,
  showTab,
  textbox,
  writeIn,
} from './support/workbench.ts';

const selectedLine = (app: App) =>
  app.page.getByRole('grid', { name: /^Lines of/ }).getByRole('row', { selected: true });
const findings = (app: App) => app.page.getByRole('list', { name: 'Problems and findings' });

test('a kernel on the timeline leads to the line that slows it', async ({ launchApp }) => {
  test.slow();
  const path = join(packageRoot, 'sample-kernels/transpose/transpose.workload.json');
  const app = await launchApp({ files: [path] });
  const { page } = app;
  await textbox(app, 'n').fill('256');
  await press(app, 'Run');
  await new TimelineProbe(page).click(1);
  await showTab(app, 'Selection');
  await press(app, 'Explain naive');
  await select(app, 'Counted as').selectOption('nvidia');
  await app.idle();
  await expect(selectedLine(app)).toContainText('out[x * n + y] = value;');
  await expect(page.getByRole('list', { name: 'Accesses of this line' })).toContainText(
    'stride 256',
  );
  await expect(
    findings(app).getByRole('img', { name: /32 transactions of 32 B, 13% used/ }),
  ).toBeVisible();
  await expect(page.getByRole('figure', { name: 'Roofline' })).toContainText(/peak [\d.]+ .B\/s/);
  await page.evaluate(axe.source);
  expect((await page.evaluate<axe.AxeResults>('axe.run()')).violations).toEqual([]);

  await select(app, 'Explained kernel').selectOption({ label: 'Explain all kernels' });
  await app.idle();
  await select(app, 'Explained kernel').selectOption('padded');
  await expect(findings(app)).toContainText('No findings');
  await select(app, 'Explained kernel').selectOption('tiled');
  await expect(selectedLine(app)).toContainText('= tile[x][y];');
  await expect(findings(app).getByRole('img', { name: /1 of 32 banks/ })).toBeVisible();
  await findings(app).getByRole('button', { name: 'Edit' }).first().click();
  await expect(page.locator('.cm-activeLine')).toContainText('= tile[x][y];');

  await showTab(app, 'Timeline');
  await showTab(app, 'Statistics');
  await expect(page.getByRole('columnheader', { name: 'Counted rate' })).toBeVisible();
  await expect(page.getByRole('row', { name: /^padded/ })).toContainText(/[\d.]+ .B\/s/);
});

test('an edit outdates an explanation, which stays on the roofline and outlasts a restart', async ({
  launchApp,
  folder,
}) => {
  test.slow();
  const files = [await writeIn(folder, 'scale.cl', SCALE_KERNEL.replaceAll('\n', '\r\n'))];
  const first = await launchApp({ files });
  await textbox(first, 'Global').fill('64K');
  await press(first, 'Explain');
  await expect(selectedLine(first)).toContainText('input[i] * factor;');
  await showTab(first, 'Source');
  await replaceSource(first, 'scale.cl', SCALE_KERNEL.replace('* factor', '* factor + 1.0f'));
  await first.page.keyboard.press('ControlOrMeta+S');
  await showTab(first, 'Kernel');
  await expect(first.page.getByText('Out of date. Changed since: scale.cl.')).toBeVisible();
  await press(first, 'Explain again');
  await first.close();

  const app = await launchApp({ files });
  await showTab(app, 'Kernel');
  await expect(selectedLine(app)).toContainText('factor + 1.0f;');
  await expect(app.page.getByText(/^Out of date\. /)).toHaveCount(0);
  await expect(app.page.getByRole('figure', { name: 'Roofline' })).toContainText('before');

  await app.page
    .getByRole('tabpanel', { name: 'Kernel' })
    .getByRole('button', { name: 'Tune' })
    .click();
  await expect(app.runs.first()).toContainText('Tuning of scale');
});

test('after a crash, the check names the line', async ({ launchApp, folder }) => {
  const app = await launchApp({ files: [await writeKernel(folder, 'crashing')] });
  await textbox(app, 'Global').fill('64');
  await press(app, 'Run');
  await press(app, 'Check for problems');
  await expect(findings(app)).toContainText('An access out of bounds');
  await expect(selectedLine(app)).toHaveAttribute('data-line', '2');
});

test('without clang, the view says what to install', async ({ launchApp, folder }) => {
  const files = [await writeIn(folder, 'scale.cl', SCALE_KERNEL)];
  const app = await launchApp({ files, env: { CLSCOPE_CLANG: join(folder, 'no-clang') } });
  await press(app, 'Explain');
  await expect(app.page.getByRole('tabpanel', { name: 'Kernel' })).toContainText(/install.*clang/i);
});
