import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { exportChart, rowsOf } from './support/charts.ts';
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
