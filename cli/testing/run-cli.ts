import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { installation } from '#system/installation/index.ts';

/** Starts the built `clscope`. `ended` gives its status and output; `json()` parses its stdout. */
export function startCli(args: string[], { env = {}, cwd = undefined } = {}) {
  const child = spawn(process.execPath, [installation.cli, ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
    ([stdout, stderr, [status]]) => ({ status, stdout, stderr, json: () => JSON.parse(stdout) }),
  );
  return { child, ended };
}

export function runCli(args: string[], options = {}) {
  return startCli(args, options).ended;
}

/** A folder that is removed when the current test ends. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'clscope-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
