import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { CHANNELS } from '#core/protocol/app/channels.ts';
import type { Reply } from '#core/protocol/app/service.ts';
import { expect, test, type App } from './support/fixtures.ts';
import { press, runAndRead } from './support/workbench.ts';

/** Sends a message as any script in the page could, and gives the reply as text. */
async function send(app: App, kind: string, name: string, request: unknown): Promise<string> {
  const reply = await app.page.evaluate(
    ({ channel, message }) =>
      new Promise<Reply>((resolve) => {
        const { port1, port2 } = new MessageChannel();
        window.postMessage(channel, location.origin, [port2]);
        port1.onmessage = ({ data }) => resolve(data);
        port1.postMessage(message);
      }),
    { channel: CHANNELS.connect, message: { kind, id: 1, name, request } },
  );
  return JSON.stringify(reply.outcome);
}

function job(name: string, request: unknown): unknown {
  return { name, request, id: crypto.randomUUID(), keep: false };
}

test('the page reaches only the files that the user chose', async ({ launchApp, folder }) => {
  const [chosen, secret, made] = ['a.cl', 'secret.cl', 'made'].map((name) => join(folder, name));
  await writeFile(chosen, 'kernel void a() {}');
  await writeFile(secret, 'private');
  const app = await launchApp({ files: [chosen] });

  expect(await send(app, 'call', 'readText', { path: chosen })).toContain('kernel void a');
  const keptRun = { id: crypto.randomUUID(), title: '', createdAt: 0, status: 'done' };
  const source = { kind: 'file', path: secret };
  const attempts: [string, string, unknown][] = [
    ['call', 'readText', { path: secret }],
    ['call', 'readText', { path: `${chosen}/../secret.cl` }],
    ['call', 'writeFile', { path: secret, contents: 'changed' }],
    ['call', 'beginWrite', { path: made }],
    ['call', 'addRecentFile', { path: secret }],
    ['call', 'keepRun', { ...keptRun, source, elapsedNs: null, commandCount: 0 }],
    ['open', 'readFile', { path: secret }],
    ['open', 'watchFile', { path: secret }],
    ['open', 'job', job('inspect', { target: { path: secret } })],
    ['open', 'job', job('run', { target: { path: chosen, form: { args: { a: '@secret.cl' } } } })],
    ['open', 'job', job('run', { target: { path: chosen }, dumps: { a: made } })],
    ['open', 'job', job('run', { target: { path: chosen }, binary: 'a.cl' })],
  ];
  for (const attempt of attempts) {
    expect(await send(app, ...attempt), attempt[1]).toContain('only files that you chose');
  }
  expect(await send(app, 'call', 'readText', { path: [chosen] })).toContain('not valid');
  expect(await send(app, 'open', 'job', job('run', { target: 1 }))).toContain('not valid');

  const asked = await app.answerMessageBox('Cancel');
  const touch = job('record', { program: 'touch', args: [made], folder });
  expect(await send(app, 'open', 'job', touch)).toContain('not started');
  expect(await asked()).toEqual([expect.stringContaining('touch')]);

  expect(await readFile(secret, 'utf8')).toBe('private');
  expect(existsSync(made)).toBe(false);
});

test('a workload reads a file that was not chosen only if the user allows it', async ({
  launchApp,
  folder,
}) => {
  const [workload, notes] = ['a.workload.json', 'notes.txt'].map((name) => join(folder, name));
  await writeFile(join(folder, 'a.cl'), 'kernel void k(global uchar *a) { a[0] += 1; }');
  await writeFile(notes, 'private');
  const buffers = { a: { type: 'uchar', contents: { file: 'notes.txt' } } };
  await writeFile(
    workload,
    JSON.stringify({ program: 'a.cl', buffers, steps: [{ kernel: 'k', global: 1 }] }),
  );
  const app = await launchApp({ files: [workload] });

  await app.answerMessageBox('Cancel');
  await press(app, 'Run');
  await expect(app.page.getByText(`not allowed to read ${notes}`).first()).toBeVisible();

  const asked = await app.answerMessageBox('Allow');
  expect((await runAndRead(app, 'a')).slice(0, 2)).toEqual(['113', '114']);
  expect(await asked()).toEqual([`Let this workload read this file?\n${notes}`]);
});

test('the page is shut in, and nothing uses the network', async ({ launchApp, folder }) => {
  let connections = 0;
  const server = createServer((socket) => (connections++, socket.destroy()));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const netLog = join(folder, 'net.json');
  const app = await launchApp({ switches: [`--log-net-log=${netLog}`] });
  const address = app.page.url();

  const found = await app.page.evaluate(async (url) => {
    const script = Object.assign(document.createElement('script'), { text: 'window.ran = 1' });
    document.head.append(script);
    const image = Object.assign(new Image(), { src: url });
    const works = (attempt: Promise<unknown>) => attempt.then(Boolean, () => false);
    return {
      node: ['require', 'process', 'Buffer'].some((name) => name in window),
      inlineScript: 'ran' in window,
      fetch: await works(fetch(url, { mode: 'no-cors' })),
      image: await works(image.decode().then(() => true)),
      popUp: window.open(url) !== null,
      notifications: (await Notification.requestPermission()) === 'granted',
      sharedMemory: (structuredClone(new SharedArrayBuffer(1)), true),
    };
  }, url);
  expect(Object.keys(found).filter((key) => found[key as keyof typeof found])).toEqual([
    'sharedMemory',
  ]);

  const main = await app.electron.evaluate(async ({ BrowserWindow, net }, url) => {
    const { webContents } = BrowserWindow.getAllWindows()[0];
    const navigation = new Promise<boolean>((resolve) =>
      webContents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented)),
    );
    await webContents.executeJavaScript(`void location.assign(${JSON.stringify(url)})`);
    return { stayed: await navigation, fetch: await net.fetch(url).catch(String) };
  }, url);
  expect(main).toEqual({ stayed: true, fetch: expect.stringContaining('ERR_BLOCKED_BY_CLIENT') });
  expect(await app.page.evaluate(() => location.href)).toBe(address);

  await app.close();
  expect(app.errors.splice(0).join()).toContain('Content Security Policy');
  expect(connections).toBe(0);
  const log = await readFile(netLog, 'utf8');
  expect(log).toContain('"events"');
  expect(log.match(/"url":"(https?|wss?):[^"]*/g)).toBeNull();
  server.close();
});
