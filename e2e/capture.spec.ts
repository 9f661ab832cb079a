import { compile } from '#engine/machine/recording/testing/compile.ts';
import { expect, test, type App } from './support/fixtures.ts';
import { TimelineProbe } from './support/timeline.ts';

/** Of frames.c's six commands a frame. */
const THIRD_LAUNCH = 16;

async function record(app: App, program: string, way: string): Promise<() => Promise<string[]>> {
  const asked = await app.answerMessageBox('Record');
  await app.page.getByRole('button', { name: 'Record', exact: true }).click();
  const dialog = app.page.getByRole('dialog', { name: 'Record a program' });
  await dialog.getByRole('textbox', { name: 'Program' }).fill(program);
  await dialog.getByRole('textbox', { name: 'Arguments' }).fill(way);
  await dialog.getByRole('button', { name: 'Record', exact: true }).click();
  await app.idle();
  return asked;
}

async function pressOnLaunch({ page }: App, name: string): Promise<void> {
  await new TimelineProbe(page).click(THIRD_LAUNCH);
  const selected = page.getByRole('region', { name: 'Selected command' });
  await selected.getByRole('button', { name, exact: true }).click();
}

test('a launch from a cached binary is two clicks from its explanation', async ({
  launchApp,
  folder,
}) => {
  test.slow();
  const app = await launchApp();
  const asked = await record(app, compile('frames', folder), 'cached');
  await pressOnLaunch(app, 'Explain');
  await app.idle();
  await expect(app.runs).toHaveText([/^mix_in\S* explained/, /^frames cached/]);
  await expect(app.runs.first()).toHaveAttribute('data-status', 'done');
  await expect(app.page.getByText('* length').first()).toBeVisible();
  expect(await asked()).toHaveLength(1);
});

test('a launch is tuned, with a warning where the second run differs', async ({
  launchApp,
  folder,
}) => {
  test.slow();
  const app = await launchApp();
  await record(app, compile('frames', folder), 'changing');
  await pressOnLaunch(app, 'Tune');
  await expect(
    app.page.getByText(/second run differed.*over 512, not mix_in over 1024/),
  ).toBeVisible({ timeout: 60_000 });
  await expect(app.runs.first()).toHaveText(/^Tuning of mix_in/, { timeout: 60_000 });
});

test('a range of a kept recording gets its orderings compared', async ({ launchApp, folder }) => {
  test.slow();
  const first = await launchApp();
  await record(first, compile('frames', folder), 'plain');
  await first.close();

  const app = await launchApp();
  const { page } = app;
  await app.answerMessageBox('Record');
  await app.showEarlierRun('frames plain');
  await app.idle();
  const timeline = new TimelineProbe(page);
  const [from, to] = [await timeline.middleOf(THIRD_LAUNCH), await timeline.middleOf(28)];
  await timeline.drag({ ...from, x: from.x - 4 }, { ...to, x: to.x - 4 });
  const selected = page.getByRole('region', { name: 'Selected range' });
  await selected.getByRole('button', { name: 'Find the best ordering' }).click();
  await app.idle();
  await expect(app.runs.first()).toHaveText(/^Orderings of range/);
  const verdict = page.getByRole('region', { name: 'Verdict' });
  await expect(verdict).toContainText('as-written');
  await expect(verdict).not.toContainText('own output');

  await verdict.getByRole('checkbox', { name: 'The iterations are independent' }).click();
  await app.idle();
  await page.getByRole('tab', { name: 'Method' }).click();
  await expect(page.getByText('The iterations were taken to be independent')).toBeVisible();
});
