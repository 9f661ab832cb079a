import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../cli/testing/run-cli.ts';
import { TO_BUILD, TO_PROFILE, TO_SHOW_A_WINDOW } from './needs.js';

/** Asks for one missing package on a system that has only the given programs, which log their use. */
function ensureWith(programs: string[], userId: number) {
  const folder = scratchFolder();
  const log = join(folder, 'log');
  symlinkSync('/bin/false', join(folder, 'dpkg-query'));
  for (const name of programs)
    writeFileSync(join(folder, name), `#!/bin/sh\necho ${name} "$@" >> ${log}\n`, { mode: 0o755 });
  const script = `
    import { main } from '${new URL('shell.js', import.meta.url)}';
    import { ensureSystemPackages } from '${new URL('system-packages.js', import.meta.url)}';
    process.getuid = () => ${userId};
    await main(() => ensureSystemPackages([
      { what: 'a tool', debian: 'new | old', isPresent: () => false },
      { what: 'another', debian: 'there', isPresent: () => true },
    ]));`;
  const { status, stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', script], {
    env: { PATH: folder },
    encoding: 'utf8',
  });
  return { status, stderr, ran: existsSync(log) ? readFileSync(log, 'utf8') : '' };
}

test('root installs only what is missing, and says so', () => {
  expect(ensureWith(['apt-get'], 0)).toEqual({
    status: 0,
    stderr: 'clscope: installing a tool\n',
    ran: 'apt-get update -qq\napt-get satisfy -y -qq --no-install-recommends new | old\n',
  });
});

test('a user who cannot be asked is shown the command, and nothing is run', () => {
  expect(ensureWith(['apt-get', 'sudo'], 1000)).toEqual({
    status: 1,
    stderr: expect.stringContaining(
      "sudo apt-get satisfy -y -qq --no-install-recommends 'new | old'",
    ),
    ran: '',
  });
});

test('another system is told what to install', () => {
  expect(ensureWith([], 0)).toEqual({
    status: 1,
    stderr: expect.stringContaining('a tool (Debian calls it old)'),
    ran: '',
  });
});

test('once set up, a machine lacks nothing, so that a second start installs nothing', () => {
  const needs = [...TO_BUILD, ...TO_PROFILE, ...TO_SHOW_A_WINDOW];
  expect(needs.filter(({ isPresent }) => !isPresent()).map(({ what }) => what)).toEqual([]);
});
