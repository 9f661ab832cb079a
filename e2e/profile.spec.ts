import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test, type App } from './support/fixtures.ts';
import { writeKernel } from './support/kernels.ts';
import { enginesOf } from './support/processes.ts';
import { TimelineProbe } from './support/timeline.ts';

async function numbersOnScreen({ page }: App): Promise<string[]> {
  await page.keyboard.press('0');
  await page.getByRole('searchbox').fill('#0');
  await page.keyboard.press('Enter');
  await page.getByRole('searchbox').blur();
  await page.getByRole('tab', { name: 'Selection' }).click();
  const selected = await page.getByRole('region', { name: 'Selected command' }).innerText();
  await page.getByRole('tab', { name: 'Statistics' }).click();
  const statistics = await page
    .getByRole('tabpanel', { name: 'Statistics' })
    .getByRole('grid')
    .innerText();
  return [await page.getByRole('group', { name: 'Summary' }).innerText(), selected, statistics];
}

test('a sample is profiled live, saved, and opened with the same numbers', async ({
  launchApp,
  folder,
}) => {
  let app = await launchApp();
  await app.page.getByRole('button', { name: /^Diamond/i }).click();
  await app.idle();
  await expect(app.runs.first()).toHaveAttribute('data-status', 'done');
  const timeline = new TimelineProbe(app.page);

  // Repeated for some seconds on any machine, so that there is a run to watch.
  const repeats = Math.min(2000, Math.max(4, Math.ceil(3e9 / (await timeline.spanNs()))));
  await app.page.getByRole('textbox', { name: 'Repeat' }).fill(String(repeats));
  await app.run();
  await expect(app.runs).toHaveCount(2);
  const drawnWhileRunning = new Set<number>();
  await expect
    .poll(
      async () => {
        const drawn = (await timeline.canvas.isVisible()) && (await timeline.drawn()).commandCount;
        const status = await app.runs.first().getAttribute('data-status');
        if (drawn && status === 'running') drawnWhileRunning.add(drawn);
        return status;
      },
      { intervals: [50] },
    )
    .toBe('done');
  expect(drawnWhileRunning.size).toBeGreaterThan(1);
  await app.idle();
  const drawnInAll = (await timeline.drawn()).commandCount;

  const [first, again] = ['first.json', 'again.json'].map((name) => join(folder, name));
  const numbers = await numbersOnScreen(app);
  expect(numbers.join()).toMatch(/\d [nµm]?s/);
  await app.answerSaveDialog(first);
  await app.page.getByRole('button', { name: 'Export', exact: true }).click();
  await app.page.getByRole('menuitem', { name: 'Save as clscope JSON' }).click();
  await expect(app.notices).toContainText('Saved first.json.');
  const { commands } = JSON.parse(await readFile(first, 'utf8'));
  expect(commands.length % repeats).toBe(0);
  expect(drawnInAll).toBe(commands.length);
  await app.close();

  app = await launchApp({ files: [first] });
  expect(await numbersOnScreen(app)).toEqual(numbers);
  await app.answerSaveDialog(again);
  await app.page.keyboard.press('ControlOrMeta+S');
  await expect(app.notices).toContainText('Saved again.json.');
  expect(await readFile(again, 'utf8')).toBe(await readFile(first, 'utf8'));

  // The app's own copy has survived the restart too.
  await app.runs.nth(1).getByRole('button').first().click();
  await app.idle();
  expect(await numbersOnScreen(app)).toEqual(numbers);
});

test('a kernel that crashes costs only its own run', async ({ launchApp, folder }) => {
  const app = await launchApp({ files: [await writeKernel(folder, 'crashing')] });
  await expect(app.runs, 'opening a file runs nothing').toHaveCount(0);
  await app.run();
  await expect(app.runs.first()).toHaveAttribute('data-status', 'failed');
  await expect(app.page.getByRole('alert')).toContainText(/crash/i);
  await expect(app.runs).toHaveText([/Failed · \d+ commands/]);

  await app.open(await writeKernel(folder, 'good'));
  await app.run();
  await app.idle();
  await expect(app.runs).toHaveText([/good/, /crashing/]);
  await expect(app.runs.first()).toHaveAttribute('data-status', 'done');
  expect((await new TimelineProbe(app.page).drawn()).commandCount).toBeGreaterThan(0);
  await expect(app.page.getByRole('alert')).toHaveCount(0);
  expect(enginesOf(app.pid)).toEqual([]);
});

test('Stop ends an endless kernel, and keeps what had finished', async ({ launchApp, folder }) => {
  const app = await launchApp({ files: [await writeKernel(folder, 'endless')] });
  await app.run();
  const timeline = new TimelineProbe(app.page);
  await expect.poll(async () => (await timeline.drawn()).commandCount).toBeGreaterThan(0);
  expect(enginesOf(app.pid)).toHaveLength(1);

  await app.page.getByRole('button', { name: 'Stop', exact: true }).click();
  await app.idle();
  await expect(app.runs).toHaveText([/Stopped · \d+ commands/]);
  expect((await timeline.drawn()).commandCount).toBeGreaterThan(0);
  expect(enginesOf(app.pid)).toEqual([]);
});
