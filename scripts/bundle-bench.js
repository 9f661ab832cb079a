// Bundles a benchmark for a machine that has a GPU, Node and g++, but no checkout. After a build, run
// `node scripts/bundle-bench.js NAME`, copy out/ there, and run `node out/bench/NAME.mjs`.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { FOR_NODE } from './setup/bundling.js';
import { root } from './setup/checkout.js';

const [name = 'chunks'] = process.argv.slice(2);

await build({
  ...FOR_NODE,
  absWorkingDir: root,
  entryPoints: [`bench/${name}.bench.ts`],
  outfile: `out/bench/${name}.mjs`,
});
cpSync(join(root, 'examples'), join(root, 'out/examples'), { recursive: true });
cpSync('/usr/include/CL', join(root, 'out/include/CL'), { recursive: true });
