// `npm run test:install`: installs clscope in each way that the README gives, and uses each copy.
import { ensureBuilt, root } from './setup/checkout.js';
import { ensureElectron } from './setup/electron.js';
import { TO_PROFILE, TO_SHOW_A_WINDOW, TO_TEST } from './setup/needs.js';
import { main, run } from './setup/shell.js';

await main(async () => {
  await ensureBuilt([...TO_PROFILE, ...TO_SHOW_A_WINDOW, ...TO_TEST]);
  await ensureElectron();
  run(
    'npx',
    [
      'playwright',
      'test',
      '--config',
      'e2e/install',
      '--project=install',
      ...process.argv.slice(2),
    ],
    {
      cwd: root,
    },
  );
});
