// `npm start [-- FILE...]`: installs and builds what is missing, and opens the app.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ensureBuilt, root } from './setup/checkout.js';
import { hasDisplay } from './setup/display.js';
import { TO_PROFILE, TO_SHOW_A_WINDOW } from './setup/needs.js';
import { main, say } from './setup/shell.js';

const SAMPLE = 'sample-kernels/pipeline/pipeline.workload.json';

await main(async () => {
  await ensureBuilt([...TO_PROFILE, ...(hasDisplay() ? TO_SHOW_A_WINDOW : [])]);
  let args = process.argv.slice(2);
  if (!hasDisplay() && args.length === 0) {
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
