import { spawnSync } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline/promises';

/** A step that cannot go on, with a message that tells the user what to do. */
export class SetupError extends Error {}

/** @param {string} text */
export function say(text) {
  console.error(`clscope: ${text}`);
}

/** @param {string} name */
export function hasProgram(name) {
  const names = process.platform === 'win32' ? [`${name}.exe`, `${name}.cmd`] : [name];
  return (process.env.PATH ?? '').split(delimiter).some((folder) =>
    names.some((file) => {
      try {
        accessSync(join(folder, file), constants.X_OK);
        return true;
      } catch {
        return false;
      }
    }),
  );
}

/**
 * On Windows npm is a batch file, which only a shell can start.
 * @param {string} program
 */
function needsShell(program) {
  return process.platform === 'win32' && ['npm', 'npx'].includes(program);
}

/**
 * Runs a program on this terminal, and throws if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(program, args, options = {}) {
  const { status, signal, error } = spawnSync(program, args, {
    stdio: 'inherit',
    shell: needsShell(program),
    ...options,
  });
  if (status !== 0)
    throw new SetupError(
      `\`${[program, ...args].join(' ')}\` failed (${error?.message ?? signal ?? `exit status ${status}`}).`,
    );
}

/**
 * A program's output, or null if it failed.
 * @param {string} program
 * @param {string[]} args
 */
export function outputOf(program, args) {
  const { status, stdout } = spawnSync(program, args, {
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
    shell: needsShell(program),
  });
  return status === 0 ? stdout : null;
}

/** @param {string} word */
function quoted(word) {
  return /^[\w./:=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * Root goes ahead. Anyone else sees the commands first, and is asked.
 * @param {string[][]} commands
 */
export async function runAsRoot(commands) {
  const isRoot = process.getuid?.() === 0;
  if (!isRoot) {
    const shown = commands.map((words) => `  sudo ${words.map(quoted).join(' ')}`).join('\n');
    if (!process.stdin.isTTY) throw new SetupError(`Run this, and then try again:\n${shown}`);
    const prompt = createInterface({ input: process.stdin, output: process.stderr });
    const answer = await prompt.question(`${shown}\nRun this now? [y/N] `);
    prompt.close();
    if (!/^y/i.test(answer.trim()))
      throw new SetupError('Nothing was changed. Run the command above, and then try again.');
  }
  // Their output goes to stderr, because `npm pack` prints its result on stdout.
  /** @type {import('node:child_process').SpawnSyncOptions} */
  const options = {
    stdio: ['inherit', 2, 2],
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  };
  for (const [program, ...args] of commands)
    run(isRoot ? program : 'sudo', isRoot ? args : [program, ...args], options);
}

/**
 * Runs a script's work, and turns a SetupError into its message and exit status 1.
 * @param {() => unknown} work
 */
export async function main(work) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    say(error.message);
    process.exitCode = 1;
  }
}
