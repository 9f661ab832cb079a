import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { CHANNELS } from '#core/protocol/app/channels.ts';
import { expect, test, type App } from './support/fixtures.ts';
import { writeKernel } from './support/kernels.ts';
import { allEnginesOf, enginesOf, stillRunning } from './support/processes.ts';
import { TimelineProbe } from './support/timeline.ts';
import { writeSyntheticTrace } from './support/traces.ts';

/** Returns the engine's process once the commands before the kernel are on screen. */
async function runEndlessly(app: App): Promise<number[]> {
  await app.run();
  const timeline = new TimelineProbe(app.page);
  await expect.poll(async () => (await timeline.drawn()).commandCount).toBeGreaterThan(0);
  const engines = enginesOf(app.pid);
  expect(engines).toHaveLength(1);
  return engines;
}

async function expectKeptRun(app: App): Promise<void> {
  await app.showEarlierRun('endless');
  await expect(app.runs).toHaveText([/Stopped · \d+ commands/]);
  expect((await new TimelineProbe(app.page).drawn()).commandCount).toBeGreaterThan(0);
}

test('the engine is killed mid-run', async ({ launchApp, folder }) => {
  const app = await launchApp({ files: [await writeKernel(folder, 'endless')] });
  const [engine] = await runEndlessly(app);
  process.kill(engine, 'SIGKILL');
  await expect(app.runs).toHaveText([/Failed · \d+ commands/]);
  await expect(app.page.getByRole('alert')).toContainText(/killed/i);
});

test('the engine that waits may be killed, takes the next job, and ends with the app', async ({
  launchApp,
  folder,
}) => {
  const app = await launchApp({ files: [await writeKernel(folder, 'endless')] });
  async function waitingEngine(): Promise<number[]> {
    await app.idle();
    await expect.poll(() => allEnginesOf(app.pid)).toHaveLength(1);
    expect(enginesOf(app.pid)).toEqual([]);
    return allEnginesOf(app.pid);
  }
  const stop = () => app.page.getByRole('button', { name: 'Stop', exact: true }).click();

  const killed = await waitingEngine();
  process.kill(killed[0], 'SIGKILL');
  await expect.poll(() => stillRunning(killed)).toEqual([]);
  await runEndlessly(app);
  await stop();

  const taken = await waitingEngine();
  await app.run();
  await expect.poll(() => enginesOf(app.pid)).toEqual(taken);
  await stop();

  const last = await waitingEngine();
  await app.kill();
  await expect.poll(() => stillRunning(last)).toEqual([]);
});

test("the window's process is killed mid-run", async ({ launchApp, folder }) => {
  let app = await launchApp({ files: [await writeKernel(folder, 'endless')] });
  const engines = await runEndlessly(app);
  await app.killPage();
  await expect.poll(() => app.textAfterReload()).toContain('so the window was reloaded');
  await expect.poll(() => stillRunning(engines)).toEqual([]);
  await app.close();
  app = await launchApp();
  await expectKeptRun(app);
});

for (const ending of ['kill', 'close'] as const) {
  test(`the app meets a ${ending} mid-run`, async ({ launchApp, folder }) => {
    const app = await launchApp({ files: [await writeKernel(folder, 'endless')] });
    const engines = await runEndlessly(app);
    await app[ending]();
    await expect.poll(() => stillRunning(engines)).toEqual([]);
    await expectKeptRun(await launchApp());
  });
}

test('a save that is cancelled or killed leaves the old file', async ({ launchApp, folder }) => {
  const trace = await writeSyntheticTrace(folder, 'a.json', 20_000);
  const saved = join(folder, 'saved.json');
  await writeFile(saved, 'old');
  const partFiles = async () => (await readdir(folder)).filter((name) => name.endsWith('.tmp'));

  async function saveHalfway(app: App): Promise<void> {
    // Holds the worker's messages back after its first piece, so the save is caught on any machine.
    await app.electron.evaluate(({ ipcMain }, channel) => {
      ipcMain.prependOnceListener(channel, ({ ports: [port] }) => {
        let messages = 0;
        port.on('message', () => ++messages === 2 && port.removeAllListeners('message'));
      });
    }, CHANNELS.connect);
    await app.answerSaveDialog(saved);
    await app.menu('file.export-json');
    await expect.poll(partFiles).toHaveLength(1);
  }

  let app = await launchApp({ files: [trace] });
  await saveHalfway(app);
  await app.notices.getByRole('button', { name: 'Cancel' }).click();
  await expect.poll(partFiles).toEqual([]);
  await saveHalfway(app);
  await app.killPage();
  await expect.poll(partFiles).toEqual([]);
  await app.close();

  app = await launchApp({ files: [trace] });
  await saveHalfway(app);
  await app.kill();
  expect(await readFile(saved, 'utf8')).toBe('old');
});

test('a run that cannot be kept on disk goes on, and says so', async ({
  launchApp,
  folder,
  userData,
}) => {
  const app = await launchApp({ files: [await writeKernel(folder, 'good')] });
  await writeFile(join(userData, 'runs'), 'a file where the folder should be');
  await app.run();
  await app.idle();
  await expect(app.runs).toHaveAttribute('data-status', 'done');
  await expect(app.notices.getByRole('alert')).toHaveText([/will not survive a restart/]);
});

test('with no driver the app says how to get one, and still opens traces', async ({
  launchApp,
  folder,
}) => {
  const app = await launchApp({ env: { OCL_ICD_VENDORS: folder } });
  await expect(app.page.getByRole('main')).toContainText(/install/i);
  await expect(app.page.getByRole('combobox', { name: 'Device' })).toHaveValue('');
  await app.open(await writeSyntheticTrace(folder, 'a.json', 50));
  expect((await new TimelineProbe(app.page).drawn()).commandCount).toBe(50);
});
