import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { exportChart, readPicture, rowsOf } from './support/charts.ts';
import { expect, test } from './support/fixtures.ts';
import { press, showTab, textbox, writeIn } from './support/workbench.ts';

/** MODE 0 is slow, 1 is fast, 2 is as fast but wrong, and 3 does not build. */
const SOURCE = `
#ifndef MODE
#define MODE 0
#endif
#if MODE == 3
#error no such mode
#endif
kernel void settle(global float* out) {
  float x = out[get_global_id(0)];
  for (int i = 0; i < (MODE == 0 ? 400000 : 100); i++) x = x * 0.5f + 1.0f;
  out[get_global_id(0)] = x + (MODE == 2);
}`;

test('tunes a workload, marks what failed or was wrong, and applies the best', async ({
  launchApp,
  folder,
}) => {
  const path = join(folder, 'settle.workload.json');
  const workload = {
    program: 'settle.cl',
    buffers: { out: { type: 'float', count: 2 } },
    steps: [{ kernel: 'settle', global: 2 }],
  };
  await writeFile(join(folder, 'settle.cl'), SOURCE);
  await writeFile(path, JSON.stringify(workload, null, 2));
  const app = await launchApp({ files: [path] });
  const { page } = app;
  await page.getByRole('tab', { name: 'Tuning' }).click();

  const defines = page.getByRole('textbox', { name: 'Values' });
  await defines.fill('MODE');
  await defines.press('Enter');
  await expect(page.getByRole('alert')).toContainText('is not a list of values');

  await defines.fill('MODE=0, 1, 2, 3');
  await page.getByRole('button', { name: 'Start tuning' }).click();
  await app.idle();
  const map = page.getByRole('figure', { name: 'Time of settle' });
  for (const [status, count] of Object.entries({ ok: 6, wrong: 3, failed: 1 })) {
    await expect(map.locator(`[data-status=${status}]`)).toHaveCount(count);
  }
  await expect(page.getByText(/times as fast/)).toBeVisible();
  expect(rowsOf(await exportChart(app, folder, 'Time of settle', 'csv'))).toHaveLength(10);

  await page.getByRole('button', { name: 'Apply best' }).click();
  await showTab(app, 'Source');
  await expect(page.locator('.cm-content')).toContainText('-DMODE=1');
  await showTab(app, 'Tuning');

  await map.locator('[data-status=wrong]').first().click();
  await expect(page.getByRole('tooltip')).toContainText('out differs from the present result');
  await expect(page.getByRole('button', { name: 'Apply', exact: true })).toBeDisabled();
});

test('a saved tuning fits the smallest window, and a slower best is not offered', async ({
  launchApp,
  folder,
}) => {
  const trials = ['16', '32', '64'].flatMap((tile) =>
    [1, 2, 4, 8].flatMap((y) =>
      [1, 2, 4, 8, 16, 32, 64, 128, 256].map((x) => ({
        ...{
          local: [x, y],
          defines: { WORK_WIDTH_M: tile, MWG: '8' },
          status: 'ok',
          problem: null,
        },
        ...{ medianNs: 2000 + x * y + Number(tile), minNs: 1, maxNs: 9000 },
      })),
    ),
  );
  const device = { name: 'A card', platform: 'Its maker', driver: '7' };
  const subject = { kernel: 'k', kernels: ['k'], program: 'main', device: device.name };
  const saved = {
    ...{ format: 'clscope-tuning', version: 1, title: 'k' },
    provenance: { measuredAt: '2026-01-01T00:00:00Z', device, path: '/k.cl', sources: {} },
    tuning: {
      subject: { ...subject, global: [256, 256], local: null, medianNs: 1000 },
      gain: { ratio: 2, ratioLow: 1.9, ratioHigh: 2.1, verdict: 'slower' },
      ...{ trials, best: trials[0], notes: [] },
    },
  };
  const app = await launchApp({ files: [await writeIn(folder, 'k.json', JSON.stringify(saved))] });
  await app.setSize(1024, 640);
  await app.idle();
  await expect(app.page.getByText('2.00 times as slow')).toBeVisible();
  await expect(app.page.getByRole('button', { name: /^Apply/ })).toHaveCount(0);

  const map = app.page.getByRole('img', { name: /time in each configuration/ });
  await expect(map).toBeInViewport({ ratio: 1 });
  const effects = app.page.getByRole('figure', { name: 'What matters' });
  await expect(effects.locator('[data-factor]')).toContainText([
    'local x',
    'local y',
    'WORK_WIDTH_M',
  ]);
  expect(await readPicture(app, await exportChart(app, folder, 'What matters', 'svg'))).toEqual({
    text: expect.stringContaining('k.cl · A card, Its maker 7'),
    clipped: [],
  });
  expect(await readPicture(app, await exportChart(app, folder, 'Time of k', 'svg'))).toEqual({
    text: expect.stringContaining('k.cl · A card, Its maker 7'),
    clipped: [],
  });
});

test('the best goes into a kernel’s form, and names the next run', async ({
  launchApp,
  folder,
}) => {
  const app = await launchApp({ files: [await writeIn(folder, 'settle.cl', SOURCE)] });
  await textbox(app, 'Global').fill('2');
  await showTab(app, 'Tuning');
  await textbox(app, 'Values').fill('MODE=1');
  await press(app, 'Start tuning');
  await press(app, 'Apply best');
  await expect(textbox(app, 'Options')).toHaveValue('-DMODE=1');
  const local = await textbox(app, 'Local').inputValue();
  expect(['1', '2', 'driver']).toContain(local);
  await press(app, 'Run');
  await expect(app.runs).toContainText([`settle · local ${local} · -DMODE=1`, 'Tuning of settle']);
  await expect(app.runs.first()).toHaveAttribute('data-status', 'done');
});

test('a search goes on after a restart, and Apply changes the parameters alone', async ({
  launchApp,
  folder,
}) => {
  await writeIn(
    folder,
    'k.cl',
    `kernel void k(global float* out, int each, int waste) {
      float x = 0;
      for (int i = 0; i < 100 + waste; i++) x = x * 0.5f + 1.0f;
      for (int i = 0; i < each; i++) out[get_global_id(0) * each + i] = x;
    }`,
  );
  const workload = {
    program: 'k.cl',
    parameters: { each: 1, waste: 400_000 },
    tune: { set: { each: [1, 2, 4], waste: [0, 400_000] } },
    buffers: { out: { type: 'float', count: 4 } },
    steps: [{ kernel: 'k', global: '4 / each', local: 1 }],
  };
  const path = await writeIn(folder, 'k.workload.json', JSON.stringify(workload));
  const first = await launchApp({ files: [path] });
  await showTab(first, 'Tuning');
  await expect(textbox(first, 'Values')).toHaveValue('each=1,2,4 waste=0,400000');
  await textbox(first, 'Trials').fill('3');
  await press(first, 'Start tuning');
  await expect(first.page.getByText('3 of 6 configurations tried')).toBeVisible();
  await first.close();

  const app = await launchApp({ files: [path] });
  await app.runs.first().getByRole('button').first().click();
  await expect(textbox(app, 'Trials')).toHaveValue('3');
  await press(app, 'Continue tuning');
  await expect(app.page.getByText(/^6 configurations tried/)).toBeVisible();
  await expect(app.page.getByText('It went on from 3 earlier trials')).toBeVisible();
  await expect(app.page.locator('[data-factor]')).toContainText(['waste', 'each']);
  await press(app, 'Apply best');
  await showTab(app, 'Source');
  await expect(app.page.locator('.cm-content')).toContainText(/"waste":0\}.*"global":"4 \/ each"/);
});
