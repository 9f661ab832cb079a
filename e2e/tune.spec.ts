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
  await page.getByRole('tab', { name: 'Tune' }).click();

  const defines = page.getByRole('textbox', { name: '-D values' });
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
  await expect(page.locator('.cm-content')).toContainText('-DMODE=1');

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
  const label = await map.getByText('WORK_WIDTH_M=64 MWG=8, y 8').boundingBox();
  expect(label!.x).toBeGreaterThanOrEqual((await map.boundingBox())!.x);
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
  await showTab(app, 'Tune');
  await textbox(app, '-D values').fill('MODE=1');
  await press(app, 'Start tuning');
  await press(app, 'Apply best');
  await expect(textbox(app, 'Options')).toHaveValue('-DMODE=1');
  const local = await textbox(app, 'Local').inputValue();
  expect(['1', '2', 'driver']).toContain(local);
  await press(app, 'Run');
  await expect(app.runs).toContainText([`settle · local ${local} · -DMODE=1`, 'Tuning of settle']);
  await expect(app.runs.first()).toHaveAttribute('data-status', 'done');
});
