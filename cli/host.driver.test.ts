/** `npm run test:systems -- another-machine` has the tests with a real sshd. */
import { existsSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SHELL_FOR_SSH } from '#engine/machine/ssh/testing/shell-for-ssh.ts';
import { runCli, scratchFolder } from './testing/run-cli.ts';

test('a kernel runs with --host, and its output and its errors come back under our own paths', async () => {
  const cwd = scratchFolder();
  const env = { CLSCOPE_SSH: SHELL_FOR_SSH, FAR_HOME: join(cwd, 'far é home') };
  const stale = join(env.FAR_HOME, '.cache/clscope/remote/clscope-0.0.1-old');
  mkdirSync(stale, { recursive: true });
  utimesSync(stale, 0, 0);
  writeFileSync(join(cwd, 'k.cl'), '#include "v.h"\nkernel void k(global int* a) { *a = V; }');
  writeFileSync(join(cwd, 'v.h'), '#define V 42');
  const args = ['run', 'k.cl', '--global', '1', '--dump', 'a=a.raw', '--host', 'box', '--json'];
  expect((await runCli(args, { cwd, env })).json().devices).toMatchObject([{ host: 'box' }]);
  expect(readFileSync(join(cwd, 'a.raw')).readInt32LE()).toBe(42);

  writeFileSync(join(cwd, 'v.h'), '\n#error refused');
  const { failure } = (await runCli(args, { cwd, env })).json();
  expect(failure.diagnostics[0]).toMatchObject({ file: join(cwd, 'v.h'), line: 2 });
  expect(JSON.stringify(failure)).not.toContain('far é home');
  expect(existsSync(stale)).toBe(false);
});

test.each([
  [['--host=-V'], 2, /is not an ssh destination/],
  [['--host-prefix', 'srun'], 2, /goes with --host/],
  [['--host', 'box'], 1, /The ssh command was not found/],
])('devices %j is refused', async (args, status, message) => {
  const ended = await runCli(['devices', ...args], { env: { CLSCOPE_SSH: 'no-such-ssh' } });
  expect(ended).toMatchObject({ status, stderr: expect.stringMatching(message) });
});
