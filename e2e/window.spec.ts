import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { SAMPLES } from '#core/workload/file/samples.ts';
import { packageRoot } from '#system/installation/index.ts';
import { expect, test, type App } from './support/fixtures.ts';
import { writeKernel } from './support/kernels.ts';
import { press, SCALE_KERNEL, select, showTab, writeIn } from './support/workbench.ts';

async function clickSample(app: App, title: string): Promise<void> {
  await app.page
    .getByRole('region', { name: 'Samples', exact: true })
    .getByRole('button', { name: new RegExp(`^${title}`) })
    .click();
  await app.idle();
}

test('one click on a sample shows its timeline', async ({ launchApp }) => {
  const app = await launchApp();
  for (const { sentence } of SAMPLES) await expect(app.page.getByText(sentence)).toBeVisible();
  await clickSample(app, 'Gated');
  await expect(app.runs).toHaveAttribute('data-status', 'done');
  await expect(select(app, 'Ordering')).toHaveValue('as-written');
  await expect(app.page.getByRole('tabpanel', { name: 'Timeline' })).toContainText('elapsed');
});

test('the example recordings open, and say where they were recorded', async ({ launchApp }) => {
  const app = await launchApp();
  const open = (name: string) =>
    app.page
      .getByRole('region', { name: 'Example recordings' })
      .getByRole('button', { name })
      .click();
  await open('Pipeline on an H100');
  await expect(app.page.getByRole('tabpanel', { name: 'Timeline' })).toContainText('2.77 ms');
  await expect(app.page.getByRole('region', { name: 'Recorded on' })).toContainText('NVIDIA H100');
  await app.page.getByRole('button', { name: 'Samples and recent files' }).click();
  await open('Mandelbrot on an H100');
  await expect(app.page.getByRole('tabpanel', { name: 'Work-groups' })).toContainText('12,288');
});

test('a sample clicked during a run offers to stop it', async ({ launchApp, folder }) => {
  const app = await launchApp({ files: [await writeKernel(folder, 'endless')] });
  await app.run();
  await app.page.getByRole('button', { name: 'Samples and recent files' }).click();
  await app.page.getByRole('button', { name: /^Gated/ }).click();
  await app.notices.getByRole('button', { name: 'Stop it and run' }).click();
  await app.idle();
  await expect(app.runs).toHaveText([/^gated.*6 commands/, /^endless.*Stopped/]);
});

test('without a driver the window says why, and a sample can still be read', async ({
  launchApp,
  folder,
}) => {
  const vendors = join(folder, 'vendors');
  await mkdir(vendors);
  const app = await launchApp({ env: { OCL_ICD_VENDORS: vendors } });
  await expect(
    app.page.getByText('No OpenCL device was found, so kernels cannot run'),
  ).toBeVisible();
  await clickSample(app, 'Diamond');
  await expect(app.runs).toHaveCount(0);
  await expect(app.page.getByRole('group', { name: 'Dependency graph' })).toBeVisible();
  await press(app, 'See why');
  await expect(app.page.getByRole('tabpanel', { name: 'Devices' })).toContainText(/pocl/i);
});

test('devices stand side by side and can be searched; the chosen one stays chosen', async ({
  launchApp,
  folder,
}) => {
  const files = [await writeIn(folder, 'scale.cl', SCALE_KERNEL)];
  const app = await launchApp({ files, env: { POCL_DEVICES: 'pthread basic' } });
  await showTab(app, 'Devices');
  const table = app.page.getByRole('table');
  await expect(table.getByRole('row', { name: /^Compute units.* \d+ \d+/ })).toBeVisible();
  await app.page.getByRole('searchbox').fill('FP64');
  await expect(table.getByRole('row', { name: /^cl_khr_fp64.* yes/ })).toBeVisible();
  await expect(table).not.toContainText('Compute units');
  await app.page.getByRole('searchbox').fill('no such thing');
  await expect(app.page.getByText('Nothing matches')).toBeVisible();
  await app.page.getByRole('searchbox').fill('');

  const first = await select(app, 'Device').inputValue();
  await table.getByRole('button', { name: 'Use this device' }).first().click();
  const second = await select(app, 'Device').inputValue();
  expect(second).not.toBe(first);
  await app.open(await writeIn(folder, 'other.cl', SCALE_KERNEL));
  await select(app, 'Device').selectOption(first);
  await app.open(files[0]);
  await expect(select(app, 'Device')).toHaveValue(first);
});

test('the layout is remembered, and holds from 1024 by 640 to 4K', async ({
  launchApp,
  folder,
}) => {
  const files = [await writeIn(folder, 'scale.cl', SCALE_KERNEL)];
  let app = await launchApp({ files });
  const handle = () => app.page.getByRole('separator', { name: 'Sidebar width' });
  const sidebarWidth = async () => Math.round((await handle().boundingBox())!.x);
  const before = await sidebarWidth();
  await handle().press('ArrowRight');
  await press(app, 'Hide the sidebar');
  await press(app, 'Show the sidebar');
  const widened = await sidebarWidth();
  expect(widened).toBeGreaterThan(before);
  await app.page.keyboard.press('ControlOrMeta+J');
  await app.idle();
  await app.close();

  app = await launchApp({ files });
  await expect.poll(async () => Math.abs((await sidebarWidth()) - widened)).toBeLessThan(2);
  await expect(app.page.getByRole('tabpanel', { name: 'Statistics' })).toBeVisible();
  await showTab(app, 'Devices');
  await expect(app.page.getByRole('tabpanel', { name: 'Statistics' })).toBeHidden();
  await select(app, 'Ordering').selectOption('queues');
  for (const size of [
    { width: 1024, height: 640 },
    { width: 3840, height: 2160 },
  ]) {
    await app.page.setViewportSize(size);
    for (const control of await app.page.locator('header :is(button, select), [role=tab]').all()) {
      await expect(control).toBeInViewport({ ratio: 0.99 });
    }
  }
});

test('a view that fails to draw leaves the rest working, and can be tried again', async ({
  launchApp,
}) => {
  const app = await launchApp();
  await app.page.evaluate(() => {
    const { prototype } = HTMLCanvasElement;
    const { getContext } = prototype;
    prototype.getContext = () => {
      throw new Error('No canvas today.');
    };
    addEventListener('mend', () => (prototype.getContext = getContext));
  });
  await app.open(join(packageRoot, 'core/formats/fixtures/version-1.json'));
  const timeline = app.page.getByRole('tabpanel', { name: 'Timeline' });
  await expect(timeline).toContainText('The Timeline view could not be drawn');
  await expect(app.runs).toHaveCount(1);

  await app.page.evaluate(() => dispatchEvent(new Event('mend')));
  await timeline.getByRole('button', { name: 'Try again' }).click();
  await expect(timeline).toContainText('elapsed');
  expect(app.errors.splice(0).filter((error) => !error.includes('No canvas today.'))).toEqual([]);
});
