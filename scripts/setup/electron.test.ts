import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../../cli/testing/run-cli.ts';
import { root } from './checkout.js';

/** Asks for Electron in a checkout that has not downloaded it, from a mirror that answers thus. */
async function messagesWith(answer) {
  const mirror = createServer(answer).listen(0, '127.0.0.1');
  onTestFinished(() => void mirror.close());
  await once(mirror, 'listening');
  const folder = scratchFolder();
  const filter = (path: string) => !/\/(dist|path\.txt)$/.test(path);
  mkdirSync(join(folder, 'node_modules'));
  for (const part of ['scripts/setup', 'system/installation', 'node_modules/electron/'])
    cpSync(join(root, part), join(folder, part), { recursive: true, filter });
  for (const scope of ['@electron', '@electron-internal'])
    symlinkSync(join(root, 'node_modules', scope), join(folder, 'node_modules', scope));
  writeFileSync(join(folder, 'package.json'), '{"type":"module"}');
  const script = `
    import { ensureElectron } from './scripts/setup/electron.js';
    import { main } from './scripts/setup/shell.js';
    await main(ensureElectron);`;
  const env = {
    PATH: '',
    HOME: folder,
    ELECTRON_MIRROR: `http://127.0.0.1:${mirror.address().port}/`,
  };
  const failure = await promisify(execFile)(
    process.execPath,
    ['--input-type=module', '-e', script],
    {
      cwd: folder,
      env,
    },
  ).catch((error) => error);
  expect(failure.code).toBe(1);
  return failure.stderr;
}

test.each([
  ['refuses', (_, response) => response.writeHead(403).end(), /download failed: .*403/],
  ['hangs up', (request) => request.socket.destroy(), /download failed: .*other side closed/],
])('where the mirror %s, that is said, with how to name a proxy', async (_, answer, reason) => {
  const messages = await messagesWith(answer);
  expect(messages).toMatch(reason);
  expect(messages).toContain('HTTPS_PROXY and ELECTRON_GET_USE_PROXY=1');
  expect(messages).not.toMatch(/^\s+at /m);
});
