// Builds the named parts into out/: native, node (the CLI and the engine), app. The default is all.
import { execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { build } from 'esbuild';

const parts = process.argv.length > 2 ? process.argv.slice(2) : ['native', 'node', 'app'];

if (parts.includes('native')) {
  execFileSync('cmake', ['-S', 'native', '-B', 'build/native', '-DCMAKE_BUILD_TYPE=Release'], {
    stdio: 'inherit',
  });
  execFileSync('cmake', ['--build', 'build/native', '-j', String(availableParallelism())], {
    stdio: 'inherit',
  });
}
if (parts.includes('node')) {
  await build({
    entryPoints: { 'cli/clscope': 'cli/main.ts', 'engine/worker': 'engine/worker/main.ts' },
    outdir: 'out',
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'esm',
    mainFields: ['module', 'main'],
    banner: {
      js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
    },
  });
}
if (parts.includes('app')) {
  execFileSync('npx', ['electron-vite', 'build', '--logLevel', 'warn'], { stdio: 'inherit' });
}
