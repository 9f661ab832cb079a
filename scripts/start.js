// `npm start [-- FILE...]`: installs and builds what is missing, and opens the app.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { checkNode, ensureParts, root } from './setup/checkout.js';
import { hasDisplay } from './setup/display.js';
import { TO_BUILD, TO_PROFILE, TO_SHOW_A_WINDOW } from './setup/needs.js';
import { main, say, SetupError } from './setup/shell.js';
import { ensureSystemPackages } from './setup/system-packages.js';

const SAMPLE = 'sample-kernels/pipeline/pipeline.workload.json';

/**
 * The reason why a step failed, or null.
 * @param {() => unknown} step
 */
async function failureOf(step) {
  try {
    await step();
    return null;
  } catch (error) {
    if (error instanceof SetupError) return error.message;
    throw error;
  }
}

/** Gives whether the native code was built. Traces are read without it. */
async function setUp() {
  checkNode();
  const needs = [...TO_BUILD, ...TO_PROFILE, ...(hasDisplay() ? TO_SHOW_A_WINDOW : [])];
  const notInstalled = await failureOf(() => ensureSystemPackages(needs));
  ensureParts(['node', 'app']);
  const notBuilt = await failureOf(() => ensureParts(['native']));
  if (notBuilt) {
    // What an earlier version built would not fit this one's engine.
    rmSync(join(root, 'out/native'), { recursive: true, force: true });
    say(
      'the native code could not be built, for the reason above. Traces open without it; running kernels and recording programs need it.',
    );
  }
  if (notInstalled) say(notInstalled);
  return !notBuilt;
}

await main(async () => {
  const canRun = await setUp();
  let args = process.argv.slice(2);
  if (!hasDisplay() && args.length === 0) {
    if (!canRun)
      throw new SetupError('There is no display either. `npx clscope report TRACE` reads a trace.');
    say(
      `there is no display to open a window on, so here is a sample in the terminal:\n  npx clscope run ${SAMPLE} --ordering by-stage\n`,
    );
    args = ['run', join(root, SAMPLE), '--ordering', 'by-stage'];
  }
  const cli = spawnSync(process.execPath, [join(root, 'out/cli/clscope.js'), ...args], {
    stdio: 'inherit',
    cwd: process.env.INIT_CWD,
  });
  process.exitCode = cli.status ?? 1;
});
