import { SMALL_PIPELINE } from './fixtures/small-pipeline.ts';
import { expect, test } from './support/fixtures.ts';
import { TimelineProbe, writeTrace } from './support/timeline.ts';

test('selects by pointer, keys and search, and explains the selection', async ({
  launchApp,
  folder,
}) => {
  const app = await launchApp({ files: [await writeTrace(folder, SMALL_PIPELINE)] });
  const { page } = app;
  const timeline = new TimelineProbe(page);
  const details = page.getByRole('region', { name: 'Selected command' });
  const name = details.getByRole('heading').first();

  await test.step('a command', async () => {
    await timeline.click(1);
    await expect(details.getByRole('table', { name: 'Stamps' }).getByRole('row')).toHaveText([
      'queued12,000 ns Queued48.0 µs',
      'submit60,000 ns Submitted90.0 µs',
      'start150,000 ns Running250 µs',
      'end400,000 ns',
    ]);
    for (const text of [
      'It waited for image #0',
      'Work-groups32 × 32',
      '20.0 GFLOP/s, derived',
      'Writesleft (1 MiB)',
      'peek #3 reads it',
    ]) {
      await expect(details).toContainText(text);
    }
    expect((await timeline.drawn()).links).toContainEqual({ kind: 'call', from: 1, to: 1 });
    await details.getByRole('button', { name: 'image #0' }).click();
    await expect(details).toContainText('Rate10.5 GB/s');
    await details.getByRole('button', { name: 'clEnqueueWriteBuffer' }).click();
    await expect(page.getByRole('region', { name: 'Selected call' })).toContainText('8.00 µs');
  });

  await test.step('keys', async () => {
    for (const [key, reached] of [
      [']', 'image'],
      [']', 'blur'],
      ['.', 'sharpen'],
      ['.', 'blend'],
      ['[', 'sharpen'],
      [',', 'blur'],
      ['j', 'peek'],
      ['k', 'sharpen'],
      [',', 'blur'],
    ]) {
      await page.keyboard.press(key);
      await expect(name).toContainText(reached);
    }
    await page.getByRole('tab', { name: 'Bandwidth' }).click();
    await page.getByRole('tab', { name: 'Timeline' }).click();
    await expect(name).toContainText('blur');
    await page.keyboard.press('Escape');
    await expect(page.getByText('Nothing is selected')).toBeVisible();
    await page.keyboard.press('0');
  });

  await test.step('a range', async () => {
    await timeline.drag(await timeline.pointAt(145_000), await timeline.pointAt(610_000));
    const totals = page.getByRole('grid', { name: 'Totals in the range' }).getByRole('row');
    await expect(totals).toContainText([
      /Name/,
      /sharpen1410 µs/,
      /blur1250 µs/,
      /peek1100 µs.*1 MiB/,
    ]);
    await page.getByRole('checkbox', { name: 'By name' }).uncheck();
    await expect(totals).toContainText([/Name/, /Kernels2660 µs/, /Downloads1100 µs/]);
    const { x, y } = await timeline.pointAt(300_000);
    await page.mouse.dblclick(x, y);
    await page.getByRole('checkbox', { name: 'By name' }).uncheck();
    expect(await timeline.spanNs()).toBeCloseTo(465_000 * 1.3, -4);
    await page.keyboard.press('0');
    await page.keyboard.press('r');
    await expect(totals).toContainText([
      /Name/,
      /Kernels3820 µs/,
      /Downloads2302 µs/,
      /Uploads1100 µs/,
    ]);
  });

  await test.step('search', async () => {
    const status = page.getByRole('search').getByRole('status');
    await page.keyboard.press('ControlOrMeta+F');
    await page.keyboard.type('BL');
    await expect(status).toHaveText('2 matches');
    const lit = (await timeline.drawn()).commands.filter(({ dimmed }) => !dimmed);
    expect(lit.map(({ label }) => label)).toEqual(['blur', 'blend']);
    for (const [key, reached, position] of [
      ['Enter', 'blur', '1'],
      ['Enter', 'blend', '2'],
      ['Enter', 'blur', '1'],
      ['Shift+Enter', 'blend', '2'],
    ]) {
      await page.keyboard.press(key);
      await expect(name).toContainText(reached);
      await expect(status).toHaveText(`${position} of 2`);
    }
    await page.keyboard.type('!');
    await expect(status).toHaveText('0 matches');
    await page.keyboard.press('Escape');
    await expect(status).toHaveText('');
  });

  await test.step('findings', async () => {
    await page.getByRole('button', { name: /^\d+ findings?$/ }).click();
    const hazard = page
      .getByRole('region', { name: 'Findings and warnings' })
      .getByRole('listitem')
      .filter({ hasText: 'nothing ordering them' });
    await hazard.getByRole('button', { name: 'Show 2 commands' }).click();
    const lit = (await timeline.drawn()).commands.filter(({ dimmed }) => !dimmed);
    expect(lit.map(({ label }) => label)).toEqual(['blur', 'peek']);
    await expect(page.getByRole('table', { name: 'Parts of the critical path' })).toContainText(
      'Kernels570 µs57%',
    );
    await page.getByRole('button', { name: 'Show 4 commands' }).click();
    await expect(page.getByRole('button', { name: 'Critical path' })).toHaveAttribute(
      'aria-pressed',
      'true',
    );
  });
});

test('leads from a name to its slowest instance on the timeline in two clicks', async ({
  launchApp,
  folder,
}) => {
  const commands = Array.from({ length: 3000 }, (_, id) => {
    const ns = id % 2 === 0 ? 9000 : id === 1501 ? 8000 : 100 + (id % 4);
    return {
      id,
      queue: 0,
      type: 'kernel',
      name: id % 2 === 0 ? 'steady' : 'uneven',
      start: id * 10_000,
      end: id * 10_000 + ns,
    };
  });
  const app = await launchApp({ files: [await writeTrace(folder, { commands })] });
  const { page } = app;
  const timeline = new TimelineProbe(page);
  const histogram = page.getByRole('figure', { name: 'Histogram of durations' });

  const row = page
    .getByRole('grid', { name: 'Statistics by name' })
    .getByRole('row', { name: 'uneven' });
  await expect(row.getByRole('gridcell')).toContainText([
    'uneven',
    '1,500',
    '161 µs',
    '103 ns',
    '103 ns',
  ]);
  await row.click();
  await histogram.getByRole('button', { name: /^1 command,/ }).click();
  await expect(histogram).toContainText('#1501 · 8.00 µs');
  expect((await timeline.slice(1501)).label).not.toBe('');

  await histogram.getByRole('button', { name: /^1,499 commands,/ }).click();
  await expect(histogram).toContainText('#3 · 103 ns');
  await histogram.getByRole('button', { name: 'Next in this bar' }).click();
  await expect(histogram).toContainText('#5 · 101 ns');
  await histogram.getByRole('button', { name: '#5' }).click();
  await expect(page.getByRole('region', { name: 'Selected command' })).toContainText('uneven #5');
});
