// `npm test [-- STEP...]`: installs what is missing, and runs the quick checks, or those named.
import { ensureBuilt, root } from './setup/checkout.js';
import { ensureElectron } from './setup/electron.js';
import { TO_PROFILE, TO_SHOW_A_WINDOW, TO_TEST } from './setup/needs.js';
import { main, run, say, SetupError } from './setup/shell.js';

/** @type {Record<string, string[]>} */
const STEPS = {
  lint: ['npm', 'run', '--silent', 'lint'],
  types: ['npm', 'run', '--silent', 'typecheck'],
  unit: ['npx', 'vitest', 'run', '--project', 'unit'],
  driver: ['npx', 'vitest', 'run', '--project', 'driver'],
  'slow-driver': ['npx', 'vitest', 'run', '--project', 'slow-driver'],
  // Playwright empties its output folder, and .ci/run has another one at work.
  smoke: ['npx', 'playwright', 'test', 'e2e/profile.spec.ts', '--output', 'build/smoke'],
  e2e: ['npx', 'playwright', 'test'],
  'lint-native': [process.execPath, 'scripts/lint-native.js'],
  native: [process.execPath, 'scripts/test-native.js'],
};
/** .ci/run names these. */
const SLOW = ['slow-driver', 'e2e', 'lint-native', 'native'];

await main(async () => {
  const names =
    process.argv.length > 2
      ? process.argv.slice(2)
      : Object.keys(STEPS).filter((name) => !SLOW.includes(name));
  const unknown = names.find((name) => !Object.hasOwn(STEPS, name));
  if (unknown)
    throw new SetupError(
      `There is no step named ${unknown}. The steps are ${Object.keys(STEPS).join(', ')}.`,
    );
  await ensureBuilt([...TO_PROFILE, ...TO_SHOW_A_WINDOW, ...TO_TEST]);
  await ensureElectron();

  const failed = names.filter((name) => {
    say(`checking: ${name}`);
    const [program, ...args] = STEPS[name];
    const began = Date.now();
    try {
      run(program, args, { cwd: root });
      return false;
    } catch {
      return true;
    } finally {
      say(`${name} took ${Math.round((Date.now() - began) / 1000)} s`);
    }
  });
  if (failed.length > 0) throw new SetupError(`These checks failed: ${failed.join(', ')}.`);
  say(`all checks passed: ${names.join(', ')}`);
});
