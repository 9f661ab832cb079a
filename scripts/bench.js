// `npm run bench [-- NAME [ARG...]]`: runs every benchmark in bench/, or one with its arguments.
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { ensureBuilt, root } from './setup/checkout.js';
import { ensureElectron } from './setup/electron.js';
import { TO_PROFILE, TO_SHOW_A_WINDOW, TO_TEST } from './setup/needs.js';
import { main, run, say, SetupError } from './setup/shell.js';

const SUFFIX = '.bench.ts';

await main(async () => {
  const all = readdirSync(join(root, 'bench'))
    .filter((file) => file.endsWith(SUFFIX))
    .map((file) => file.slice(0, -SUFFIX.length));
  const [chosen, ...args] = process.argv.slice(2);
  if (chosen && !all.includes(chosen))
    throw new SetupError(`There is no benchmark named ${chosen}. There are: ${all.join(', ')}.`);
  await ensureBuilt([...TO_PROFILE, ...TO_SHOW_A_WINDOW, ...TO_TEST]);
  await ensureElectron();
  say(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}`);
  for (const name of chosen ? [chosen] : all) {
    say(`benchmark: ${name}`);
    run(process.execPath, ['--import', 'tsx', `bench/${name}${SUFFIX}`, ...args], { cwd: root });
  }
});
