import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { packageRoot } from '#system/installation/index.ts';
import { HOSTILE_NAME, SMALL_PIPELINE, TROUBLED_RUN } from './fixtures/small-pipeline.ts';
import { expect, test } from './support/fixtures.ts';
import { TimelineProbe, writeTrace } from './support/timeline.ts';

test('draws tracks, lanes, stages and arrows, sharply', async ({ launchApp, folder }) => {
  const files = [await writeTrace(folder, SMALL_PIPELINE)];
  const app = await launchApp({ files, switches: ['--force-device-scale-factor=2'] });
  const { page } = app;
  const timeline = new TimelineProbe(page);
  await app.setTheme('light');
  const links = async (kind: string) =>
    (await timeline.drawn()).links
      .filter((link) => link.kind === kind)
      .map(({ from, to }) => `${from}>${to}`)
      .sort();

  await expect(page.getByRole('group', { name: 'Summary' })).toContainText(
    '1.00 ms elapsed · 21% overlapped',
  );
  const { tracks, commands, calls } = await timeline.drawn();
  expect(tracks).toEqual([
    { title: 'host', notes: [], lanes: 1 },
    { title: 'queue 0', notes: ['out-of-order refused'], lanes: 1 },
    { title: 'queue 1', notes: ['out-of-order'], lanes: 2 },
    { title: 'queue 2', notes: ['in-order'], lanes: 1 },
  ]);
  expect(commands.map(({ label }) => label).sort()).toEqual([
    'blend',
    'blur',
    'image',
    'peek',
    'result',
    'sharpen',
  ]);
  expect(calls.at(-1)?.label).toBe('clFinish');
  expect(await links('dependency')).toEqual(['0>1', '0>2', '1>4', '2>4', '4>5']);
  expect(await links('hazard')).toEqual(['1>3']);

  const sharpen = await timeline.slice(2);
  const top = { x: sharpen.x + 200, y: sharpen.y };
  const kernelColor = await page.evaluate(() =>
    getComputedStyle(document.body).getPropertyValue('--kind-kernel'),
  );
  expect(await timeline.colorAt(top)).toBe(kernelColor);
  expect(
    await timeline.canvas.evaluate(
      (canvas: HTMLCanvasElement) => canvas.width / canvas.clientWidth,
    ),
  ).toBeCloseTo(2);

  await test.step('tooltips', async () => {
    const { x, y } = await timeline.middleOf(2);
    await page.mouse.move(x, y);
    await expect(page.getByRole('tooltip')).toContainText(
      /sharpen #2.*Queued48\.0 µsSubmitted120 µsRunning410 µs/,
    );
    const blur = await timeline.slice(1);
    await page.mouse.move((await timeline.pointAt(100_000)).x, (await timeline.onPage(blur)).y - 5);
    await expect(page.getByRole('tooltip')).toContainText(
      /3 commands waiting.*submitted1.*running2/,
    );
    const title = await timeline.onPage({ x: 40, y: (await timeline.slice(0)).y });
    await page.mouse.move(title.x, title.y);
    await expect(page.getByRole('tooltip')).toContainText(
      'Askedout-of-orderGrantedin-orderObservedin-order',
    );
  });

  await test.step('the critical path', async () => {
    await page.keyboard.press('c');
    expect(await links('critical-path')).toEqual(['0>2', '2>4', '4>5']);
    const lit = (await timeline.drawn()).commands.filter(({ dimmed }) => !dimmed);
    expect(lit.map(({ row }) => row).sort()).toEqual([0, 2, 4, 5]);
    await page.keyboard.press('c');
  });

  await test.step('stages and arrows', async () => {
    await page.getByRole('button', { name: 'Arrows' }).click();
    expect(await links('dependency')).toEqual([]);
    await page.keyboard.press('q');
    expect((await timeline.drawn()).tracks.map(({ lanes }) => lanes)).toEqual([1, 1, 3, 2]);
    const { x, y, height } = await timeline.slice(4);
    const colors = await Promise.all(
      [x - 300, x - 30, x + 100].map((x) => timeline.colorAt({ x, y: y + height / 2 - 4 })),
    );
    expect(new Set([...colors, '#ffffff']).size).toBe(4);
  });
});

test('zooms and pans by every key and gesture', async ({ launchApp, folder }) => {
  const app = await launchApp({ files: [await writeTrace(folder, SMALL_PIPELINE)] });
  const { page } = app;
  const { keyboard, mouse } = page;
  const timeline = new TimelineProbe(page);
  const whole = (await timeline.drawn()).range;
  const rangeAfter = async (action: () => Promise<unknown>) => {
    await action();
    await app.idle();
    const { start, end } = (await timeline.drawn()).range;
    return { start, end, ns: end - start };
  };
  const press = (key: string) => rangeAfter(() => keyboard.press(key));
  const holding = (key: string, action: () => Promise<unknown>) =>
    rangeAfter(async () => {
      await keyboard.down(key);
      await action();
      await keyboard.up(key);
    });

  const cursor = await timeline.pointAt(600_000);
  await mouse.move(cursor.x, cursor.y);
  const zoomed = await press('w');
  expect(zoomed.ns).toBeCloseTo((whole.end - whole.start) / 1.6);
  const closer = await holding('Control', () => mouse.wheel(0, -120));
  expect(closer.ns).toBeLessThan(zoomed.ns * 0.8);
  expect(Math.abs((await timeline.pointAt(600_000)).x - cursor.x)).toBeLessThan(2);

  expect((await press('a')).start).toBeCloseTo(closer.start - closer.ns * 0.15);
  expect((await press('d')).start).toBeCloseTo(closer.start);
  const wheeled = await rangeAfter(() => mouse.wheel(100, 0));
  expect(wheeled.start).toBeGreaterThan(closer.start);
  const dragged = await holding('Shift', () =>
    timeline.drag(cursor, { ...cursor, x: cursor.x + 100 }),
  );
  expect(dragged.start).toBeCloseTo(closer.start, -3);
  expect((await press('s')).ns).toBeCloseTo(closer.ns * 1.6);
  expect(await press('0')).toMatchObject(whole);

  await test.step('down to nanoseconds', async () => {
    await holding('Control', async () => {
      for (let notch = 0; notch < 32; notch++) await mouse.wheel(0, -120);
    });
    expect(await timeline.spanNs()).toBeCloseTo(10);
    const [base, ...ticks] = (await timeline.drawn()).ticks;
    expect(base).toMatch(/^\d+ µs$/);
    expect(parseFloat(ticks[1]) - parseFloat(ticks[0])).toBeLessThanOrEqual(1);
    await press('0');
  });

  await test.step('a pinch', async () => {
    const session = await page.context().newCDPSession(page);
    const touch = (type: 'touchStart' | 'touchMove' | 'touchEnd', ...offsets: number[]) =>
      session.send('Input.dispatchTouchEvent', {
        type,
        touchPoints: offsets.map((offset, id) => ({ id, x: cursor.x + offset, y: cursor.y + 60 })),
      });
    const pinched = await rangeAfter(async () => {
      await touch('touchStart', -40, 40);
      for (const spread of [60, 90, 120, 160]) await touch('touchMove', -spread, spread);
      await touch('touchEnd');
    });
    expect(pinched.ns).toBeLessThan((whole.end - whole.start) / 2);
    await press('0');
  });

  await test.step('the minimap', async () => {
    const box = (await page.getByRole('img', { name: 'Minimap' }).boundingBox())!;
    const at = (share: number) => ({ x: box.x + box.width * share, y: box.y + 10 });
    const timeAt = (share: number) => whole.start + (whole.end - whole.start) * share;
    for (const [from, to, start, end] of [
      [0.2, 0.4, 0.2, 0.4],
      [0.3, 0.6, 0.5, 0.7],
      [0.7, 0.9, 0.5, 0.9],
    ]) {
      const range = await rangeAfter(() => timeline.drag(at(from), at(to)));
      expect(range.start).toBeCloseTo(timeAt(start), -4);
      expect(range.end).toBeCloseTo(timeAt(end), -4);
    }
    await press('0');
  });

  await test.step('fitting', async () => {
    await timeline.click(4);
    expect(await press('f')).toMatchObject({ start: 596_000, end: 804_000 });
    await press('0');
    const { x, y } = await timeline.middleOf(0);
    expect(await rangeAfter(() => mouse.dblclick(x, y))).toMatchObject({
      start: 25_000,
      end: 155_000,
    });
  });
});

test('shows failed, unfinished and host-timed commands as such, and names as text', async ({
  launchApp,
  folder,
}) => {
  const app = await launchApp({ files: [await writeTrace(folder, TROUBLED_RUN)] });
  const { page } = app;
  const timeline = new TimelineProbe(page);
  const details = page.getByRole('region', { name: 'Selected command' });

  const { tracks, marks, untimedCount } = await timeline.drawn();
  expect(tracks.map(({ title, notes }) => [title, ...notes].join(': '))).toEqual([
    'iterations',
    'host',
    'True device',
    'queue 0: out-of-order, ran in order',
    'Host-timed device',
    'queue 1: host timing: in-order',
    'user events',
  ]);
  expect(marks.map(({ label }) => label)).toEqual([
    'gated · failed',
    'endless · unfinished',
    'gate · failed',
  ]);
  expect(untimedCount).toBe(1);
  await expect(page.getByRole('list', { name: 'Legend' })).toContainText(
    /Untimed.*Failed.*Unfinished/,
  );

  await timeline.click(3, 'marks');
  await expect(details).toContainText(/gated #3.*failed.*startnone.*Waits forgate #2/);
  await timeline.click(1);
  await expect(details).toContainText('host timing');
  await timeline.click(4);
  await expect(details).toContainText('RateZero-copy');
  await timeline.click(1, 'calls');
  await expect(page.getByRole('region', { name: 'Selected call' })).toContainText('Never returned');
  await timeline.click(0);
  await expect(details).toContainText(HOSTILE_NAME);
  await expect(details).toContainText('Children100 µs');
  await expect(page.locator('img[src="x"]')).toHaveCount(0);

  await page.getByRole('button', { name: /\d+ warnings?/ }).click();
  await expect(page.getByRole('region', { name: 'Findings and warnings' })).toContainText(
    'The program was killed.',
  );

  const save = async (item: string, name: string) => {
    await app.answerSaveDialog(join(folder, name));
    await page.getByRole('button', { name: 'Save the timeline as a picture' }).click();
    await page.getByRole('menuitem', { name: item }).click();
    await expect(app.notices).toContainText(name);
    return readFile(join(folder, name));
  };
  const texts = await page.evaluate(
    (svg) =>
      [
        ...new DOMParser()
          .parseFromString(svg, 'image/svg+xml')
          .querySelectorAll('text, img, image, parsererror'),
      ].map((node) => `${node.tagName} ${node.textContent}`),
    String(await save('SVG', 'picture.svg')),
  );
  expect(texts).toEqual(
    expect.arrayContaining([
      `text ${HOSTILE_NAME.replace('\u0001', '\ufffd')}`,
      'text host timing',
      'text Kernel',
    ]),
  );
  expect(texts.filter((text) => !text.startsWith('text '))).toEqual([]);
  const png = PNG.sync.read(await save('PNG', 'picture.png'));
  expect(png.width).toBeGreaterThan(2000);
  expect(new Set(png.data).size).toBeGreaterThan(100);
});

test('keeps a lone long command within reach among many, and scrolls through queues', async ({
  launchApp,
  folder,
}) => {
  const queues = Array.from({ length: 1000 }, (_, id) => ({ id, device: 0, outOfOrder: false }));
  const commands = Array.from({ length: 50_000 }, (_, id) => {
    const isLone = id === 30_000;
    const start = id * 1000;
    return {
      id,
      queue: 0,
      type: isLone ? 'read' : 'kernel',
      name: isLone ? 'lone' : 'tick',
      start,
      end: start + (isLone ? 990 : 50),
    };
  });
  commands.push({
    id: 50_000,
    queue: 999,
    type: 'kernel',
    name: 'far down',
    start: 5e7,
    end: 5.1e7,
  });
  // A run of a workload has no track of iterations above its queues.
  const meta = { ordering: 'as-written' };
  const app = await launchApp({ files: [await writeTrace(folder, { meta, queues, commands })] });
  const { page } = app;
  const timeline = new TimelineProbe(page);

  const { commandCount, plot } = await timeline.drawn();
  expect(commandCount).toBe(50_000);
  const { x, y } = await timeline.pointAt(30_000_000);
  const origin = await timeline.onPage({ x: 0, y: 0 });
  const colors = await Promise.all(
    [-2, -1, 0, 1].map((offset) => timeline.colorAt({ x: x - origin.x + offset, y: plot.y + 18 })),
  );
  expect(colors).toContain(
    await page.evaluate(() => getComputedStyle(document.body).getPropertyValue('--kind-download')),
  );
  await page.mouse.move(x, y + 30);
  await expect(page.getByRole('tooltip')).toContainText(/lone #30000.*The longest of \d+ commands/);

  await page.mouse.wheel(0, 720);
  await expect.poll(async () => (await timeline.drawn()).tracks[0].title).not.toBe('queue 0');
  await page.keyboard.press('/');
  await page.keyboard.type('far');
  await page.keyboard.press('Enter');
  await expect
    .poll(async () => (await timeline.drawn()).commands.map(({ row }) => row))
    .toContain(50_000);
});

test('follows a live run until the user takes over', async ({ launchApp }) => {
  const sample = join(packageRoot, 'sample-kernels/many-queues/many-queues.workload.json');
  const { page } = await launchApp({ files: [sample] });
  const timeline = new TimelineProbe(page);
  const summary = page.getByRole('group', { name: 'Summary' });
  const arrived = async () => parseInt((await summary.innerText()).replaceAll(',', ''));
  const moreArrive = async () =>
    expect.poll(arrived).toBeGreaterThan(Math.max(100, await arrived()));

  await page.getByRole('textbox', { name: 'Repeat' }).fill('1000');
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  await moreArrive();
  const early = await timeline.spanNs();
  await moreArrive();
  expect(await timeline.spanNs()).toBeGreaterThan(early);

  const { x, y } = await timeline.pointAt(early / 2);
  await page.mouse.move(x, y);
  await page.keyboard.down('Control');
  await page.mouse.wheel(0, -120);
  await page.keyboard.up('Control');
  const { range } = await timeline.drawn();
  await moreArrive();
  expect((await timeline.drawn()).range.end).toBeCloseTo(range.end);

  await page.keyboard.press('0');
  const resumed = await timeline.spanNs();
  await moreArrive();
  expect(await timeline.spanNs()).toBeGreaterThan(resumed);
  await page.getByRole('button', { name: 'Stop', exact: true }).click();
  await expect(summary).toContainText('elapsed');
});
