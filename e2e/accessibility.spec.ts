import axe from 'axe-core';
import type { Locator } from '@playwright/test';
import { expect, test, type App } from './support/fixtures.ts';
import {
  press,
  replaceSource,
  SCALE_KERNEL,
  showTab,
  textbox,
  writeIn,
} from './support/workbench.ts';

async function expectAccessible(app: App, state: string): Promise<void> {
  for (const theme of ['light', 'dark'] as const) {
    await app.setTheme(theme);
    await app.idle();
    const { violations } = await app.page.evaluate<axe.AxeResults>(
      "axe.run({ resultTypes: ['violations'] })",
    );
    const faults = violations.flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
    expect.soft(faults, `${state}, ${theme}`).toEqual([]);
  }
}

async function tabNames(app: App, list: string): Promise<string[]> {
  const texts = await app.page
    .getByRole('tablist', { name: list })
    .getByRole('tab')
    .allInnerTexts();
  return texts.map((text) => text.split('\n')[0]);
}

test('axe finds nothing in any view or panel, in either theme', async ({ launchApp, folder }) => {
  test.slow();
  const app = await launchApp();
  await app.page.evaluate(axe.source);
  await expectAccessible(app, 'the first screen');

  await app.open(await writeIn(folder, 'scale.cl', SCALE_KERNEL));
  await textbox(app, 'Global').fill('4096');
  await press(app, 'Run');
  const views = await tabNames(app, 'Views');
  const panels = await tabNames(app, 'Panels');
  expect(views.length).toBeGreaterThanOrEqual(panels.length);
  for (const [place, view] of views.entries()) {
    const panel = panels[place % panels.length];
    await showTab(app, view);
    await showTab(app, panel);
    await expectAccessible(app, `${view} with ${panel}`);
  }

  await showTab(app, 'Source');
  await replaceSource(app, 'scale.cl', SCALE_KERNEL.replace('* factor', '* missing'));
  await textbox(app, 'Local').fill('x');
  await expectAccessible(app, 'a build error');

  await press(app, 'Record');
  await expectAccessible(app, 'the Record dialog');
});

/** Fails unless the Tab key alone gets there. */
async function tabTo(app: App, control: Locator): Promise<void> {
  for (let presses = 0; presses < 80; presses++) {
    if (await control.evaluate((element) => element === document.activeElement)) return;
    await app.page.keyboard.press('Tab');
  }
  await expect(control).toBeFocused();
}

test('a sample can be opened, changed, run and read by keyboard alone', async ({ launchApp }) => {
  const app = await launchApp();
  const { page } = app;
  await tabTo(app, page.getByRole('button', { name: /^Increment/ }));
  await page.keyboard.press('Enter');
  await app.idle();
  await expect(app.runs).toHaveAttribute('data-status', 'done');

  await tabTo(app, textbox(app, 'Repeat'));
  await page.keyboard.type('2');
  await page.keyboard.press('ControlOrMeta+Enter');
  await expect(app.runs).toHaveCount(2);
  await app.idle();

  await tabTo(app, page.getByRole('tab', { name: 'Timeline' }));
  await page.keyboard.press('ArrowRight');
  await expect(page.getByRole('tabpanel', { name: 'Compare' })).toBeVisible();
  await page.keyboard.press('ControlOrMeta+7');
  await tabTo(app, textbox(app, 'increment.workload.json'));
  await page.keyboard.press('Escape');
  await tabTo(app, page.getByRole('button', { name: 'Show the panel' }));
  await page.keyboard.press('Enter');
  await expect(page.getByRole('img', { name: 'unsaved' })).toHaveCount(0);

  await tabTo(app, page.getByRole('grid'));
  await page.keyboard.press('ArrowDown');
  await expect(page.getByRole('row', { selected: true })).toHaveAttribute('aria-rowindex', '3');
  await page.keyboard.press('Alt+4');
  await expect(page.getByRole('tabpanel', { name: /^Output/ })).toBeVisible();
});
