import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { closest, distance } from 'fastest-levenshtein';
import { parse } from 'shell-quote';
import { ClscopeError, inputError } from '#core/base/errors.ts';
import { electronFlags } from '#system/installation/electron.js';
import { packageRoot } from '#system/installation/index.ts';
import { hasDisplay } from '../../scripts/setup/display.js';
import { ensureElectron } from '../../scripts/setup/electron.js';
import { SetupError } from '../../scripts/setup/shell.js';

function checkFiles(files: string[], commandNames: string[]): void {
  const missing = files.find((file) => !existsSync(file));
  if (missing === undefined) return;
  const nearest = closest(missing, commandNames);
  throw inputError(
    `There is no file or command named ${missing}.`,
    distance(missing, nearest) <= 2
      ? `Did you mean \`clscope ${nearest}\`?`
      : '`clscope --help` lists the commands.',
  );
}

/** Chromium's own switches, such as --ozone-platform=wayland. */
function userFlags(): string[] {
  return parse(process.env.CLSCOPE_ELECTRON_FLAGS ?? '').filter((word) => typeof word === 'string');
}

async function openApp(files: string[]): Promise<void> {
  if (!hasDisplay()) {
    throw inputError(
      'There is no display to open a window on.',
      '`clscope run FILE` and `clscope report TRACE` work in a terminal.',
    );
  }
  const electron = await ensureElectron().catch((error: unknown) => {
    throw error instanceof SetupError
      ? new ClscopeError({ kind: 'unsupported', message: error.message })
      : error;
  });
  // Editors built on Electron leave ELECTRON_RUN_AS_NODE set in their terminals.
  const env = { ...process.env, CLSCOPE_NODE: process.execPath, ELECTRON_RUN_AS_NODE: undefined };
  const app = spawn(
    electron,
    [...electronFlags(), ...userFlags(), packageRoot, ...files.map((file) => resolve(file))],
    { stdio: 'inherit', env },
  );
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => app.kill(signal));
  await once(app, 'exit').catch(() => {
    throw new ClscopeError({
      kind: 'unsupported',
      message: `Electron could not be started from ${electron}.`,
    });
  });
  process.exitCode = app.exitCode ?? 1;
}

/** The command without a name: `clscope [FILE...]`. */
export function addOpenCommand(program: Command): void {
  program
    .argument('[files...]', 'kernels, workloads or traces to open in the desktop app')
    .helpCommand(true)
    .action(async (files: string[]) => {
      checkFiles(
        files,
        program.commands.map((command) => command.name()),
      );
      await openApp(files);
    });
}
