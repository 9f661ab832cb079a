import { cp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DEFAULT_SIZES, parseSweep, sweepToText } from '#core/studies/bandwidth/sweep.ts';
import { exportChart, exportView, readPicture, rowsOf } from './support/charts.ts';
import { expect, test } from './support/fixtures.ts';
import { TimelineProbe, writeTrace } from './support/timeline.ts';
import { select } from './support/workbench.ts';

const MIB = 2 ** 20;
const HOSTILE_NAME = '=<img src="x">\u0001';

test('a trace’s transfers are charted over a saved sweep, and zero-copy is never a rate', async ({
  launchApp,
  folder,
}) => {
  const commands = [
    { type: 'write', name: HOSTILE_NAME, bytes: 10e6, start: 0, end: 1e6 },
    { type: 'map', name: 'mapped', bytes: 256 * MIB, start: 2e6, end: 2.03e6 },
    { type: 'read', name: 'result', bytes: MIB, start: 3e6, end: 4e6 },
  ].map((command, id) => ({
    id,
    queue: 0,
    queued: command.start,
    submit: command.start,
    waitsFor: [],
    ...command,
  }));
  const devices = [{ id: 0, name: HOSTILE_NAME, timing: 'device' }];
  const app = await launchApp({ files: [await writeTrace(folder, { devices, commands })] });
  const { page } = app;
  const timeline = new TimelineProbe(page);
  const wholeSpan = await timeline.spanNs();
  await page.getByRole('tab', { name: 'Bandwidth' }).click();
  await app.idle();

  await expect(page.getByRole('row', { name: /^mapped/ })).toContainText('Zero-copy');
  await expect(page.getByRole('row', { name: /<img src="x">/ })).toContainText('10.0 GB/s');
  const overTime = rowsOf(await exportChart(app, folder, 'Throughput over time', 'csv'));
  const peakOf = (column: string) => Math.max(...overTime.map((row) => Number(row[column])));
  expect([peakOf('to_device_bytes_per_second'), peakOf('to_host_bytes_per_second')]).toEqual([
    10e9,
    MIB * 1000,
  ]);
  expect(
    (await exportChart(app, folder, 'Transfers by size and rate', 'csv')).toString(),
  ).toContain('mapped,to-host,268435456,30000,,true');

  await test.step('a saved sweep lies under them', async () => {
    const path = join(folder, 'saved.bandwidth.json');
    await app.answerOpenDialog(path);
    const spread = {
      lowBytesPerSecond: null,
      highBytesPerSecond: null,
      samples: 7,
      zeroCopy: false,
    };
    const points = DEFAULT_SIZES.map((bytes) => ({
      direction: 'to-device' as const,
      memory: 'pinned' as const,
      bytes,
      bytesPerSecond: 40e9,
      medianNs: bytes / 40,
      ...spread,
    }));
    const device = { name: HOSTILE_NAME, platform: '', driver: '', timing: 'device' as const };
    await writeFile(
      path,
      sweepToText({ device, measuredAt: '2026-01-01T00:00:00Z', points, notes: [] }),
    );
    await page.getByRole('button', { name: 'Open a sweep' }).click();
    await expect(page.getByRole('row', { name: /^To device, pinned/ })).toBeVisible();
    await app.runs.last().getByRole('button').first().click();
    await app.idle();

    await page.getByRole('row', { name: /<img src="x">/ }).click();
    const ring = await page
      .getByRole('img', { name: /^Each transfer’s rate/ })
      .locator('circle')
      .boundingBox();
    await page.mouse.move(ring!.x + ring!.width / 2, ring!.y + ring!.height / 2);
    await expect(page.getByRole('tooltip')).toContainText(/40.0 GB\/s, pinned.*Left unused75%/);

    const svg = (await exportChart(app, folder, 'Transfers by size and rate', 'svg')).toString();
    const parsed = await page.evaluate((text) => {
      const picture = new DOMParser().parseFromString(text, 'image/svg+xml');
      return {
        faults: picture.querySelectorAll('parsererror, img').length,
        text: picture.documentElement.textContent,
      };
    }, svg);
    expect(parsed).toEqual({
      faults: 0,
      text: expect.stringContaining('measured rates of =<img src="x">'),
    });
  });

  await test.step('the time axis is the timeline’s', async () => {
    await page.getByRole('img', { name: /^Throughput/ }).hover();
    await page.keyboard.press('w');
    await app.idle();
    await page.getByRole('tab', { name: 'Timeline' }).click();
    await app.idle();
    expect(await timeline.spanNs()).toBeLessThan(wholeSpan * 0.7);
  });
});

test('a sweep of the real device streams in, and what was measured can be saved', async ({
  launchApp,
  folder,
}) => {
  const env = { POCL_DEVICES: 'pthread pthread' };
  const app = await launchApp({ files: [await writeTrace(folder, { commands: [] })], env });
  const { page } = app;
  await page.getByRole('tab', { name: 'Bandwidth' }).click();
  await page.getByRole('button', { name: 'Start the sweep' }).click();

  await expect(page.getByRole('row', { name: /^To device, pinned/ })).toBeVisible({
    timeout: 90_000,
  });
  await page.getByRole('button', { name: 'Stop the sweep' }).click();
  await app.idle();
  await expect(page.getByRole('row', { name: /^To device, pageable/ })).toContainText(
    /\d [MG]B\/s/,
  );
  await expect(page.locator('[data-series="To device, pageable"] circle')).toHaveCount(
    DEFAULT_SIZES.length,
  );
  await expect(page.locator('[data-series]:not([data-series^="To device"])')).toHaveCount(0);

  const path = join(folder, 'device.bandwidth.json');
  await app.answerSaveDialog(path);
  await page.getByRole('button', { name: 'Save the sweep' }).click();
  await app.idle();
  const { points } = parseSweep(await readFile(path, 'utf8'));
  const drawn = rowsOf(await exportChart(app, folder, 'Rate against size', 'csv'));
  expect(drawn.map((row) => Number(row.median_ns))).toEqual(points.map(({ medianNs }) => medianNs));
  expect((await readPicture(app, await exportView(app, folder, 'svg'))).text).toMatch(
    /only a part.*Portable Computing Language/,
  );

  await test.step('a second device has no share in it', async () => {
    await select(app, 'Device').selectOption('1');
    await expect(page.getByRole('button', { name: 'Start the sweep' })).toBeVisible();
    await app.runs.getByText('Bandwidth of').click();
    await expect(
      page.getByText(/This sweep is of .*\(1\)\. The chosen device is .*\(2\)/),
    ).toBeVisible();
  });
});

test('the sweep that the first release kept is a row', async ({ launchApp, userData }) => {
  const settings = new URL('fixtures/first-release/user-data/settings.json', import.meta.url);
  await cp(settings, join(userData, 'settings.json'));
  await (await launchApp()).close();
  const app = await launchApp();
  await app.showEarlierRun('Bandwidth of');
  await expect(app.runs).toHaveCount(1);
  await expect(app.page.getByRole('row', { name: /^To device, pinned/ })).toContainText('GB/s');

  const curvesOf = (direction: string) => app.page.locator(`[data-series^="${direction}"]`);
  await expect(curvesOf('To host')).toHaveCount(0);
  await app.page.getByRole('row', { name: /^To host, pinned/ }).click();
  await expect(curvesOf('To host, pinned')).toHaveCount(1);
  await expect(curvesOf('To device')).toHaveCount(0);
});
