// Bundles the engine's tests for a machine that has a device worth testing, but no npm packages.
// After a build, copy out/ and sample-kernels/ there, and run
// `node out/engine-tests/run.mjs [PART OF A TITLE...]`.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { FOR_NODE } from './setup/bundling.js';
import { root } from './setup/checkout.js';

const runner = './engine/testing/standalone-vitest.ts';
const tests = ['engine/backends', 'engine/worker', 'sample-kernels'].flatMap((folder) =>
  readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.driver.test.ts'))
    .map((name) => `./${folder}/${name}`),
);

await build({
  ...FOR_NODE,
  absWorkingDir: root,
  stdin: {
    resolveDir: root,
    contents: `import { runDeclaredTests } from '${runner}';
      ${tests.map((name) => `import '${name}';`).join('\n')}
      process.exit((await runDeclaredTests(process.argv.slice(2))) > 0 ? 1 : 0);`,
  },
  alias: { vitest: runner },
  outfile: 'out/engine-tests/run.mjs',
});
