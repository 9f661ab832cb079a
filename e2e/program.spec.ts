import { join } from 'node:path';
import { MS, played, times, US } from '#core/analysis/testing/program.ts';
import { readTraceFile, writeTraceFile } from '#system/trace-files.ts';
import { expect, test } from './support/fixtures.ts';
import { TimelineProbe } from './support/timeline.ts';

const { trace } = played((cl) => {
  cl.work(20 * MS);
  cl.build(30 * MS, { digest: 'a' });
  cl.buffer(4 << 20, 10 * US);
  times(6, (frame) =>
    cl.range('frame', () => {
      cl.write(MS, { at: 20 });
      cl.finish(21);
      cl.range('filter', () => {
        cl.kernel('blur', (frame === 0 ? 40 : 8) * MS, { at: 30, global: [640, 480] });
        cl.finish(31);
        cl.work(3 * MS);
        cl.kernel('blur', 2 * MS, { at: 32, global: [320, 240] });
      });
      cl.read(MS, { at: 40 });
    }),
  );
});

test('a program’s time leads to its lines, and a phase narrows every view', async ({
  launchApp,
  folder,
}) => {
  const path = join(folder, 'app.json');
  await writeTraceFile(path, trace);
  const app = await launchApp({ files: [path] });
  const { page } = app;
  const timeline = new TimelineProbe(page);
  const summary = page.getByRole('group', { name: 'Summary' });
  const statistics = page.getByRole('grid', { name: 'Statistics by name' });
  const show = (panel) => page.getByRole('tab', { name: panel }).click();

  await test.step('statistics by NDRange, and a faster kernel', async () => {
    await expect(page.getByRole('status', { name: 'Gain' })).toContainText('saves 46.0 ms');
    await page.getByLabel('Split the statistics').selectOption('By NDRange');
    await expect(statistics.getByRole('row').nth(2)).toContainText('blur320×240612.0 ms');
  });

  await test.step('the wall time, its call sites and its findings', async () => {
    await summary.getByRole('button', { name: /wall time/ }).click();
    await expect(page.getByRole('table', { name: 'Parts of the wall time' })).toContainText(
      'Building programs30.0 ms',
    );
    const titles = (await timeline.drawn()).tracks.map(({ title }) => title);
    expect(titles).toEqual([
      'iterations',
      'ranges',
      'host',
      'queue 0',
      'device memory',
      'The same commands, by name',
    ]);
    await page.getByRole('row', { name: /app.c:30/ }).dblclick();
    await expect(page.getByRole('region', { name: 'Call stack' }).getByRole('listitem')).toHaveText(
      ['stepapp.c:30', 'mainapp.c:1'],
    );
    await show(/Findings/);
    await expect(
      page.getByRole('listitem').filter({ hasText: 'clFinish at app.c:31' }).first(),
    ).toContainText(/would be 18.\d ms .* \(derived\)/);
  });

  await test.step('an iteration', async () => {
    const { x, y, width } = (await timeline.drawn()).phases.find(({ label }) => label === '3');
    const point = await timeline.onPage({ x: x + width / 2, y: y + 6 });
    await page.mouse.click(point.x, point.y);
    await expect(page.getByRole('region', { name: 'Selected range' })).toContainText('iteration:3');
    await page.getByRole('button', { name: 'Show only this' }).click();
    await expect(summary).toContainText('15.0 ms wall time');
    expect((await timeline.drawn()).commandCount).toBe(4);
    const exported = join(folder, 'part.json');
    await app.answerSaveDialog(exported);
    await page.keyboard.press('ControlOrMeta+S');
    await expect(page.getByText('Saved part.json')).toBeVisible();
    expect([...(await readTraceFile(exported)).commands.id]).toEqual([8, 9, 10, 11]);
  });

  await test.step('a name, a mistake, and the whole again', async () => {
    await show('Program');
    await page.getByRole('radio', { name: 'Phases' }).click();
    await page.getByRole('row', { name: /^filter/ }).click();
    await expect(page.getByRole('button', { name: 'Only filter' })).toBeVisible();
    await page.getByLabel('Range', { exact: true }).fill('frame:9');
    await page.keyboard.press('Enter');
    await expect(page.getByText('There is no frame:9.')).toBeVisible();
    await page.getByRole('button', { name: 'Only filter' }).click();
    await expect.poll(async () => (await timeline.drawn()).commandCount).toBe(24);
  });
});
