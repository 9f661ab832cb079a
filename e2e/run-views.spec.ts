import { join } from 'node:path';
import { installation } from '#system/installation/index.ts';
import { expect, test } from './support/fixtures.ts';
import { writeKernel } from './support/kernels.ts';
import { TimelineProbe, writeTrace } from './support/timeline.ts';
import { press, showTab, writeIn } from './support/workbench.ts';

test('a kernel that hangs is timed while it runs, and afterwards', async ({
  launchApp,
  folder,
}) => {
  let app = await launchApp({ files: [await writeKernel(folder, 'endless')] });
  const timeline = new TimelineProbe(app.page);
  await app.run();
  await expect.poll(async () => (await timeline.drawn()).commandCount).toBeGreaterThan(0);
  const timer = app.page.getByRole('group', { name: 'Summary' }).getByRole('timer');
  const seconds = async () => parseInt((await timer.textContent())!);
  const first = await seconds();
  await expect.poll(seconds).toBeGreaterThan(first + 2);
  await press(app, 'Stop');
  await app.close();

  app = await launchApp();
  await app.showEarlierRun('endless');
  await expect(app.page.getByRole('group', { name: 'Summary' })).toContainText(
    /cut short after [\d.]+ s/,
  );
  await expect(app.runs).toHaveText([/[\d.]+ sStopped/]);
});

test('processes stand apart, and a warning follows its trace into each view', async ({
  launchApp,
  folder,
}) => {
  const launch = (id, queue, start) => ({
    id,
    queue,
    type: 'kernel',
    name: 'k',
    start,
    end: start + 900,
    waitsFor: [],
  });
  const path = await writeTrace(folder, {
    processes: [0, 1].map((id) => ({ id, name: 'solver', pid: 40 + id })),
    queues: [0, 1].map((id) => ({
      id,
      device: 0,
      process: id,
      outOfOrder: false,
      orderUnknown: id === 1,
    })),
    commands: [
      launch(0, 0, 0),
      launch(1, 1, 300),
      { ...launch(2, 1, 1300), type: 'read', bytes: 4096 },
    ],
    warnings: [{ code: 'program-killed', message: 'The program was killed.' }],
  });
  const app = await launchApp({ files: [path] });
  const { page } = app;
  const { tracks } = await new TimelineProbe(page).drawn();
  expect(tracks.map(({ title, notes }) => [title, ...notes].join(': '))).toEqual([
    'solver 40',
    'queue 0: in-order',
    'solver 41',
    'queue 1: order unknown',
  ]);
  for (const view of ['Work-groups', 'Bandwidth', 'Timeline']) {
    await showTab(app, view);
    await expect(
      page.getByText('This is not the whole run. The program was killed.'),
    ).toBeVisible();
    await page.getByRole('button', { name: /^\d warnings?$/ }).click();
  }
  await expect(page.getByRole('region', { name: 'Findings and warnings' })).toContainText(
    'so it was not checked for',
  );

  await showTab(app, 'Statistics');
  await page.getByRole('grid', { name: 'Statistics by name' }).press('Enter');
  await showTab(app, 'Selection');
  await expect(page.getByRole('region', { name: 'Selected command' })).toContainText('k #');
});

test('every buffer is shown after a failed expectation, with more values on demand', async ({
  launchApp,
  folder,
}) => {
  await writeIn(
    folder,
    'k.cl',
    'kernel void k(global ulong* a) { a[get_global_id(0)] = ULONG_MAX - get_global_id(0); }',
  );
  const workload = {
    version: 1,
    program: { source: 'k.cl' },
    buffers: { a: { type: 'ulong', count: 2000, contents: 'zeros', expect: 'zeros' } },
    steps: [{ kernel: 'k', global: [2000], args: { a: 'a' } }, { read: 'a' }],
  };
  const app = await launchApp({
    files: [await writeIn(folder, 'k.workload.json', JSON.stringify(workload))],
  });
  const { page } = app;
  await press(app, 'Run');
  await expect(app.runs).toHaveAttribute('data-status', 'failed');
  await showTab(app, 'Output');
  await showTab(app, 'a');
  await expect(page.getByText('Greatest18446744073709551615')).toBeVisible();
  const values = page.getByRole('group', { name: 'Values of a' }).getByRole('listitem');
  await press(app, 'More values');
  await press(app, 'More values');
  await expect(values.last()).toHaveText('[1999]18446744073709549616');

  await app.open(join(installation.samples, 'many-queues', 'many-queues.workload.json'));
  await press(app, 'Run');
  await showTab(app, 'Output');
  expect(
    await page.getByRole('tablist', { name: 'Outputs' }).getByRole('tab').count(),
  ).toBeGreaterThanOrEqual(32 + 2);
});

test('what one kernel printed is shown after the next has crashed', async ({
  launchApp,
  folder,
}) => {
  await writeIn(
    folder,
    'k.cl',
    `kernel void talk(global int* a) { printf("said %d\\n", a[0]); }
     kernel void crash(global int* a) { a[(ulong)1 << 44] = 1; }`,
  );
  const workload = {
    version: 1,
    program: { source: 'k.cl' },
    buffers: { a: { type: 'int', count: 1, contents: 'ones' } },
    steps: [
      { write: 'a' },
      ...['talk', 'crash'].map((kernel) => ({ kernel, global: [1], args: { a: 'a' } })),
    ],
  };
  const app = await launchApp({
    files: [await writeIn(folder, 'k.workload.json', JSON.stringify(workload))],
  });
  await press(app, 'Run');
  await expect(app.runs).toHaveAttribute('data-status', 'failed');
  await showTab(app, 'Output');
  await expect(app.page.getByRole('group', { name: 'Printed text' })).toContainText('said 1');
});

test('a device’s limit is found by any of its names', async ({ launchApp, folder }) => {
  const app = await launchApp({ files: [await writeKernel(folder, 'good')] });
  await showTab(app, 'Devices');
  for (const [query, label] of [
    ['workgroup', 'Work-items in a group'],
    ['CL_DEVICE_MAX_WORK_GROUP_SIZE', 'Work-items in a group'],
    ['max alloc', 'Largest buffer'],
    ['double', 'Double precision'],
  ]) {
    await app.page.getByLabel('Search limits and extensions').fill(query);
    await expect(app.page.getByRole('rowheader', { name: label })).toBeVisible();
    await expect(app.page.getByRole('rowheader', { name: 'Compute units' })).toHaveCount(0);
  }
});
