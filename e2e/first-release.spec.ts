import { join } from 'node:path';
import { copyFirstRelease } from '../main/testing/first-release.ts';
import { expect, test } from './support/fixtures.ts';
import { TimelineProbe } from './support/timeline.ts';
import { runAndRead, showTab, textbox } from './support/workbench.ts';

test('all that the first release stored opens whole', async ({ launchApp, folder }) => {
  const { project } = copyFirstRelease(folder);
  const app = await launchApp({ files: [join(project, 'scale.cl')] });
  const { page } = app;

  await test.step('the theme, the arguments and an unsaved edit', async () => {
    expect(await app.electron.evaluate(({ nativeTheme }) => nativeTheme.themeSource)).toBe('dark');
    await expect(textbox(app, 'Global')).toHaveValue('256');
    await expect(textbox(app, 'factor')).toHaveValue('2.5');
    await showTab(app, 'Source');
    await expect(textbox(app, 'scale.cl')).toContainText('An edit that was not saved');
  });

  const runs = app.runs.filter({ hasText: /\d+ commands/ });
  const show = async (place: number) => {
    await runs.nth(place).getByRole('button').first().click();
    await app.idle();
  };
  await test.step('each kept run', async () => {
    const statuses = ['done', 'done', 'done', 'done', 'done', 'stopped'];
    await expect(runs).toHaveCount(statuses.length);
    for (const [place, commandCount] of [3, 3, 3, 3, 12, 3].entries()) {
      await show(place);
      await showTab(app, 'Timeline');
      expect((await new TimelineProbe(page).drawn()).commandCount).toBe(commandCount);
      await expect(runs.nth(place)).toHaveAttribute('data-status', statuses[place]);
    }
    await show(4);
    await showTab(app, 'Output');
    await expect(page.getByText('last 105')).toBeVisible();
    await show(2);
    await showTab(app, 'output');
    await expect(page.getByRole('group', { name: 'Values of output' })).toContainText('[15]37.5');
    await showTab(app, 'Work-groups');
    await expect(page.getByRole('figure', { name: 'Work-groups of scale' })).toBeVisible();
  });

  await test.step('the sweep in its settings, and the saved one', async () => {
    const sweeps = app.runs.filter({ hasText: /bandwidth/i });
    await expect(sweeps).toHaveCount(1);
    await app.open(join(project, 'cpu.bandwidth.json'));
    await expect(sweeps).toHaveCount(2);
    await expect(page.getByRole('row', { name: /^To device, pageable/ })).toContainText('GB/s');
  });

  await test.step('the captured workload', async () => {
    await app.answerMessageBox('Don’t Save');
    await app.open(join(project, 'add.workload.json'));
    expect((await runAndRead(app, 'out')).slice(0, 3)).toEqual(['5', '6', '7']);
  });
  await expect(app.notices.getByRole('alert')).toHaveCount(0);
});
