// `npm test [-- STEP...]`: installs what is missing, and runs every check, or those named.
import { ensureBuilt, root } from './setup/checkout.js';
import { ensureElectron } from './setup/electron.js';
import { TO_PROFILE, TO_SHOW_A_WINDOW, TO_TEST } from './setup/needs.js';
import { main, run, say, SetupError } from './setup/shell.js';

/** @type {Record<string, string[]>} */
const STEPS = {
  lint: ['npm', 'run', '--silent', 'lint'],
  'lint-native': [process.execPath, 'scripts/lint-native.js'],
  types: ['npm', 'run', '--silent', 'typecheck'],
  unit: ['npx', 'vitest', 'run', '--project', 'unit'],
  driver: ['npx', 'vitest', 'run', '--project', 'driver'],
  native: [process.execPath, 'scripts/test-native.js'],
  e2e: ['npx', 'playwright', 'test'],
};

await main(async () => {
  const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(STEPS);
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
    try {
      run(program, args, { cwd: root });
      return false;
    } catch {
      return true;
    }
  });
  if (failed.length > 0) throw new SetupError(`These checks failed: ${failed.join(', ')}.`);
  say(`all checks passed: ${names.join(', ')}`);
});
