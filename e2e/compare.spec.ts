import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { PNG } from 'pngjs';
import { installation } from '#system/installation/index.ts';
import { exportView, readPicture } from './support/charts.ts';
import { expect, test } from './support/fixtures.ts';
import { TimelineProbe, writeTrace } from './support/timeline.ts';
import { press, replaceSource, showTab, textbox, writeIn } from './support/workbench.ts';

const sample = (name: string) => join(installation.samples, name, `${name}.workload.json`);
const verdictOf = (page: Page) => page.getByRole('region', { name: 'Verdict' });
const runOf = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

async function chooseOrderings(page: Page, list: string, rounds: string): Promise<void> {
  await page.getByRole('button', { name: 'Choose orderings…' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('textbox', { name: 'Orderings' }).fill(list);
  await dialog.getByRole('textbox', { name: 'Rounds' }).fill(rounds);
  await dialog.getByRole('button', { name: 'Compare' }).click();
}

test('compares the orderings of a workload on a real driver', async ({ launchApp, folder }) => {
  const app = await launchApp({ files: [sample('many-queues')] });
  const { page } = app;
  await app.idle();
  await page.getByRole('tab', { name: 'Compare' }).click();

  await test.step('a misspelt ordering is caught before anything runs', async () => {
    await page.getByRole('button', { name: 'Choose orderings…' }).click();
    await page.getByRole('textbox', { name: 'Orderings' }).fill('in-order, out-of-ordr');
    await expect(page.getByRole('dialog')).toContainText(
      /There is no ordering "out-of-ordr".*out-of-order/,
    );
    await expect(page.getByRole('dialog').getByRole('button', { name: 'Compare' })).toBeDisabled();
    await page.keyboard.press('Escape');
  });

  await test.step('it can be stopped', async () => {
    await page.getByRole('button', { name: 'Find the best ordering' }).click();
    await expect(page.getByRole('progressbar', { name: /^Round/ })).toBeVisible({
      timeout: 60_000,
    });
    await page.getByRole('button', { name: 'Stop comparing' }).click();
    await expect(app.runs).toHaveCount(0);
  });

  await chooseOrderings(page, 'in-order, out-of-order, in-order', '8');
  await app.idle();
  await expect(verdictOf(page)).toContainText('95% interval');
  const chart = page.getByRole('figure', { name: 'Elapsed time' });
  await expect(chart.getByRole('img').locator('circle')).toHaveCount(3 * 8);
  for (const name of ['in-order', 'out-of-order', 'in-order (2)'])
    expect(
      (await new TimelineProbe(page, `Timeline of ${name}`).drawn()).commands.length,
    ).toBeGreaterThan(8);
  await page.getByRole('tab', { name: 'Method' }).click();
  await expect(page.getByText(/checked against the in-order result/)).toBeVisible();

  await test.step('it exports as one picture', async () => {
    const { text, clipped } = await readPicture(app, await exportView(app, folder, 'svg'));
    expect(text).toContain(await verdictOf(page).locator('p').first().textContent());
    expect(text).toMatch(
      /many-queues\.workload\.json · .*Portable Computing Language.*95% interval/,
    );
    expect([text.match(/One traced run/g)?.length, clipped]).toEqual([3, []]);
    expect(PNG.sync.read(await exportView(app, folder, 'png')).width).toBeGreaterThan(1600);
  });

  await test.step('host code', async () => {
    await page.getByRole('button', { name: 'out-of-order', exact: true }).click();
    await page.getByRole('button', { name: 'Host code' }).click();
    await page.getByRole('button', { name: 'Copy' }).click();
    await expect(page.getByRole('button', { name: 'Copied' })).toBeVisible();
    const code = await app.electron.evaluate(({ clipboard }) => clipboard.readText());
    expect(code).toContain('CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE');
    expect(code.match(/clEnqueueNDRangeKernel/g)).toHaveLength(32);
    await page.keyboard.press('Escape');
  });

  await test.step('one of them opens as a run', async () => {
    await page.getByRole('button', { name: 'Open out-of-order in the Timeline' }).click();
    await expect(app.runs.first()).toContainText('out-of-order');
    await expect(page.getByRole('group', { name: 'Summary' })).toContainText('elapsed');
    await app.runs.getByText('Orderings of many-queues').click();
    await page.getByRole('button', { name: 'Open out-of-order in the Timeline' }).click();
    await app.idle();
    await expect(app.runs).toHaveCount(2);
  });
});

test('two runs of a kernel are a before and an after', async ({ launchApp, folder }) => {
  const source = (steps: number) => `kernel void work(global float* out) {
  float x = out[get_global_id(0)];
  for (int i = 0; i < ${steps}; i++) x = x * 0.5f + 1.0f;
  out[get_global_id(0)] = x;
}`;
  const app = await launchApp({ files: [await writeIn(folder, 'work.cl', source(10))] });
  const { page } = app;
  await textbox(app, 'Global').fill('2');
  await textbox(app, 'Repeat').fill('12');
  await press(app, 'Run');
  await showTab(app, 'Source');
  await replaceSource(app, 'work.cl', source(4_000_000));
  await textbox(app, 'Global').fill('4');
  await expect(app.runs).toContainText(['Out of date']);
  await press(app, 'Run');
  await showTab(app, 'Compare');
  await press(app, 'Runs and traces…');
  await press(app, 'Compare');

  await expect(verdictOf(page)).toContainText(/^After takes .* times as long as Before/);
  await expect(verdictOf(page)).toContainText('work.cl (lines: +1 −1); global 2 → 4');
  await expect(verdictOf(page).getByRole('status')).toHaveAttribute('data-tone', 'warning');
  await expect(page.getByRole('figure', { name: 'Edits of work.cl' })).toContainText(
    /-.*i < 10;.*\+.*i < 4000000;/,
  );
  await expect(app.runs.first()).not.toContainText('Out of date');
  await textbox(app, 'Global').fill('8');
  await expect(app.runs.first()).toContainText(/Before and after: work.*Out of date/);
  await expect(page.getByText('Changed since: global 4 → 8')).toBeVisible();

  await app.close();
  const later = await launchApp();
  await later.showEarlierRun('Before and after');
  await expect(later.page.getByRole('figure', { name: 'Edits of work.cl' })).toBeVisible();
});

test('compares saved traces on one linked axis', async ({ launchApp, folder }) => {
  const US = 1000;
  const traceOf = (file: string, from: number, steps: [name: string, us: number][]) => {
    let end = from;
    const commands = steps.map(([name, us], id) => ({
      id,
      queue: 0,
      type: 'kernel',
      name,
      queued: from,
      start: end,
      end: (end += us * US),
      waitsFor: [],
    }));
    return writeTrace(folder, { commands }, file);
  };
  const before = await traceOf('before.json', 0, [
    ['blur', 600],
    ['blend', 400],
  ]);
  const after = await traceOf('after.json', 7_000_000, [
    ['blend', 400],
    ['blur', 100],
  ]);
  const app = await launchApp();
  const { page } = app;
  await app.open(before);
  await page.getByRole('tab', { name: 'Compare' }).click();
  await page.getByRole('button', { name: 'Runs and traces…' }).click();
  await app.answerOpenDialog(after);
  await page.getByRole('button', { name: 'Add trace files…' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Compare' }).click();

  await expect(verdictOf(page)).toContainText(
    'after.json took 500 µs, 0.50 times the 1.00 ms of before.json. One sample cannot tell a difference from noise.',
  );
  const [top, bottom] = ['before.json', 'after.json'].map(
    (name) => new TimelineProbe(page, `Timeline of ${name}`),
  );
  const leftOf = async (probe: TimelineProbe) => (await probe.onPage(await probe.slice(0))).x;
  expect(await leftOf(bottom)).toBeCloseTo(await leftOf(top));
  expect((await bottom.slice(0)).width).toBeCloseTo((await top.slice(1)).width, -0.5);

  await test.step('hovering a command lights it in every run', async () => {
    const { x, y } = await top.middleOf(0);
    await page.mouse.move(x, y);
    await expect(runOf(page, 'after.json')).toContainText('blur #1 ran for 100 µs from 400 µs');
  });

  await test.step('zooming one zooms all', async () => {
    const wholeNs = await bottom.spanNs();
    await page.keyboard.press('w');
    await app.idle();
    expect(await bottom.spanNs()).toBeLessThan(wholeNs);
    expect(await bottom.spanNs()).toBeCloseTo(await top.spanNs());
    await page.keyboard.press('0');
  });

  await test.step('a row of the differences lights its commands', async () => {
    const row = page
      .getByRole('grid', { name: 'Differences by name' })
      .getByRole('row', { name: /blur/ });
    await expect(row).toContainText(/600 µs\s*100 µs\s*-500 µs/);
    await row.hover();
    const litIn = async (probe: TimelineProbe) =>
      (await probe.drawn()).commands.filter(({ dimmed }) => !dimmed).map(({ row }) => row);
    await expect.poll(() => litIn(top)).toEqual([0]);
    expect(await litIn(bottom)).toEqual([1]);
  });
});
