import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { PNG } from 'pngjs';
import type { Trace } from '#core/trace/model.ts';
import { syntheticGroups } from '#core/analysis/work-groups/testing/synthetic-groups.ts';
import { installation } from '#system/installation/index.ts';
import { writeTraceFile } from '#system/trace-files.ts';
import { exportChart, rowsOf } from './support/charts.ts';
import { expect, test as base, type App } from './support/fixtures.ts';

const test = base.extend<{ show(trace: Trace): Promise<App> }>({
  show: ({ launchApp, folder }, use) =>
    use(async (trace) => {
      const path = join(folder, 'groups.json');
      await writeTraceFile(path, trace);
      const app = await launchApp({ files: [path] });
      await app.page.getByRole('tab', { name: 'Work-groups' }).click();
      await app.idle();
      return app;
    }),
});

/** The two ends of the colour scale. */
const [FASTEST, SLOWEST] = ['68,1,84', '253,231,37'];

const frameOf = (page: Page) => page.getByRole('figure', { name: /^Work-groups of/ });
const mapOf = (page: Page) => page.getByRole('img', { name: /of each work-group/ });

/** How many of the map's pixels have that colour, and where on the page their middle is. */
function find(page: Page, color: string): Promise<{ count: number; x: number; y: number }> {
  return frameOf(page)
    .locator('canvas')
    .evaluate((canvas: HTMLCanvasElement, color) => {
      const [red, green, blue] = color.split(',').map(Number);
      const { data, width } = canvas
        .getContext('2d')!
        .getImageData(0, 0, canvas.width, canvas.height);
      let [count, x, y] = [0, 0, 0];
      for (let at = 0; at < data.length; at += 4) {
        if (data[at] !== red || data[at + 1] !== green || data[at + 2] !== blue) continue;
        count++;
        x += (at / 4) % width;
        y += Math.floor(at / 4 / width);
      }
      const box = canvas.getBoundingClientRect();
      return { count, x: box.x + x / count + 0.5, y: box.y + y / count + 0.5 };
    }, color);
}

async function hoverSlowest(page: Page): Promise<void> {
  const { x, y } = await find(page, SLOWEST);
  await page.mouse.move(x, y);
}

test('measures the mandelbrot sample, and the heatmap has the set’s shape', async ({
  launchApp,
  folder,
}) => {
  const app = await launchApp({
    files: [join(installation.samples, 'mandelbrot', 'mandelbrot.workload.json')],
  });
  const { page } = app;
  await page.getByRole('tab', { name: 'Work-groups' }).click();
  await page.getByRole('button', { name: 'Measure work-groups' }).click();
  await app.idle();

  const side = page.getByRole('complementary', { name: 'About these work-groups' });
  await expect(side).toContainText(/Timed to plain\d/);
  await expect(side).toContainText('in the kernel’s body');
  await expect(side.getByRole('img', { name: 'The buffer escape as a picture' })).toBeAttached();
  await expect(page.getByRole('figure', { name: 'Compute units over time' })).toBeVisible();

  const groups = rowsOf(await exportChart(app, folder, 'Work-groups of mandelbrot', 'csv'));
  const [columns, rows] = ['x', 'y'].map((axis) => Number(groups.at(-1)![axis]) + 1);
  const timeAt = (re: number, im: number) =>
    Number(
      groups[
        Math.floor(((im + 1.2) / 2.4) * rows) * columns + Math.floor(((re + 2.2) / 3.2) * columns)
      ].duration_ns,
    );
  const inside = [timeAt(-0.2, 0), timeAt(-1, 0), timeAt(0, 0.4), timeAt(-0.12, -0.75)];
  const outside = [timeAt(-2, 1), timeAt(0.8, 0), timeAt(-1.2, -0.7), timeAt(0.5, 1)];
  expect(Math.min(...inside)).toBeGreaterThan(3 * Math.max(...outside));

  await page.getByRole('tab', { name: /^Findings/ }).click();
  await expect(page.getByText('The work-groups of mandelbrot do unequal work')).toBeVisible();
});

test('a map is hovered, zoomed, recoloured, filtered and exported', async ({ show, folder }) => {
  const app = await show(
    syntheticGroups([40, 20, 1], ([x, y]) => (x === 30 && y === 5 ? 900_000 : 1000 + x)),
  );
  const { page } = app;
  const cell = (await find(page, SLOWEST)).count;

  await test.step('hover', async () => {
    await hoverSlowest(page);
    await expect(page.getByRole('tooltip')).toContainText(
      /\(30, 5\).*x 240–247, y 20–23.*32.*900 µs/,
    );
  });
  await test.step('zoom', async () => {
    await page.mouse.wheel(0, -500);
    await expect.poll(async () => (await find(page, SLOWEST)).count).toBeGreaterThan(3 * cell);
    await page.keyboard.press('0');
    await expect(mapOf(page)).toHaveAttribute('data-zoom', '1.00');
  });
  await test.step('the slowest group leads to the map, where the arrow keys go on', async () => {
    await page.getByRole('row', { name: /\(30, 5\)/ }).click();
    await mapOf(page).press('ArrowDown');
    await expect(page.getByRole('region', { name: 'Selected group' })).toContainText('(30, 6)');
  });
  await test.step('clipping spreads the colours over the other groups', async () => {
    await page.getByRole('checkbox', { name: 'Clip outliers' }).check();
    await expect(mapOf(page)).toContainText('≥ 1.04 µs');
    await page.getByRole('checkbox', { name: 'Clip outliers' }).uncheck();
  });
  await test.step('the histogram filters', async () => {
    await page.getByRole('img', { name: /^Groups by duration/ }).press('ArrowRight');
    await expect(page.getByRole('figure', { name: 'Groups by duration' })).toContainText('1 group');
    expect([(await find(page, FASTEST)).count, (await find(page, SLOWEST)).count]).toEqual([
      0,
      cell,
    ]);
    await page.getByRole('button', { name: 'Clear the filter' }).click();
    expect((await find(page, FASTEST)).count).toBeGreaterThan(700 * cell);
  });
  await test.step('pictures stand alone', async () => {
    const { data } = PNG.sync.read(await exportChart(app, folder, 'Work-groups of k', 'png'));
    const isSlowest = (at: number) => at % 4 === 0 && data.subarray(at, at + 3).join() === SLOWEST;
    expect(data.filter((red, at) => red === 253 && isSlowest(at)).length).toBeGreaterThan(2 * cell);
    const svg = (await exportChart(app, folder, 'Work-groups of k', 'svg')).toString();
    expect(svg).toMatch(/<image.*900 µs/s);
    expect(svg).not.toMatch(/var\(|class=/);
    const histogram = String(await exportChart(app, folder, 'Groups by duration', 'svg'));
    expect(histogram).toContain('Work-groups of k by duration');
    expect(histogram).not.toContain('Drag');
  });
  await page.getByRole('radio', { name: 'Compute unit' }).click();
  expect((await find(page, SLOWEST)).count).toBeGreaterThan(100 * cell);
});

test('a 3D range is shown by projection and by slice', async ({ show }) => {
  const { page } = await show(
    syntheticGroups([8, 6, 4], (id) => (id.join() === '2,3,1' ? 50_000 : 1000)),
  );
  await hoverSlowest(page);
  await expect(page.getByRole('tooltip')).toContainText('(2, 3, 1)');
  await page
    .getByRole('combobox', { name: 'View of the 3D range' })
    .selectOption({ label: 'Slices of z' });
  expect((await find(page, SLOWEST)).count).toBe(0);
  await page.getByRole('slider', { name: 'Slice' }).press('ArrowRight');
  await expect(frameOf(page)).toContainText('at z = 1');
  expect((await find(page, SLOWEST)).count).toBeGreaterThan(0);
});

test('one slow group among a million stays in sight', async ({ show }) => {
  const { page } = await show(
    syntheticGroups([1_000_000, 1, 1], ([x]) => (x === 654_321 ? 1e6 : 1000)),
  );
  await expect(frameOf(page)).toContainText('folded into rows of 2,048');
  await hoverSlowest(page);
  await expect(page.getByRole('tooltip')).toContainText('654321');
});

test('an order without times says that it is only that', async ({ show }) => {
  const { page } = await show(syntheticGroups([64, 1, 1], () => 1, { clock: 'order' }));
  await expect(page.getByText(/only the order in which the groups started/)).toBeVisible();
  await expect(page.getByRole('radio', { name: 'Duration' })).toBeDisabled();
  await expect(page.getByRole('radio', { name: 'Start order' })).toBeChecked();
});

test('times that their own figures discredit, or that did not repeat, blame no group', async ({
  show,
  folder,
}) => {
  const groups = (figures) => {
    const trace = syntheticGroups([8, 8, 1], ([x, y]) => (x + y === 0 ? 900_000 : 30_000));
    Object.assign(trace.workGroups[0], figures);
    return trace;
  };
  const app = await show(groups({ repeatability: 0.05 }));
  await expect(app.page.getByText('did not repeat from run to run')).toBeVisible();
  await expect(app.page.getByRole('grid', { name: 'Slowest groups' })).toHaveCount(0);

  const path = join(folder, 'discredited.json');
  await writeTraceFile(path, groups({ timedToPlain: 0.02 }));
  await app.open(path);
  await app.page.getByRole('tab', { name: 'Work-groups' }).click();
  await expect(app.page.getByText('The work-groups of k are not shown.')).toBeVisible();
});
