// Builds the named parts into out/: native, node (the CLI and the engine), app. The default is all.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import { FOR_NODE } from './setup/bundling.js';
import { buildNative } from './setup/cmake.js';
import { portableTools } from './setup/portable.js';
import { main, run } from './setup/shell.js';

const parts = process.argv.length > 2 ? process.argv.slice(2) : ['native', 'node', 'app'];

await main(async () => {
  if (parts.includes('native')) {
    const tools = portableTools();
    const compilers = tools
      ? [
          `-DCMAKE_C_COMPILER=${tools.c}`,
          `-DCMAKE_CXX_COMPILER=${tools.cxx}`,
          `-DOPENCL_HEADERS=${tools.headers}`,
          // Their C++ library carries debug information, four times the size of all else.
          '-DCMAKE_SHARED_LINKER_FLAGS=-Wl,--strip-debug',
          '-DCMAKE_MODULE_LINKER_FLAGS=-Wl,--strip-debug',
        ]
      : [];
    buildNative(tools ? 'build/portable' : 'build/native', [
      '-DCMAKE_BUILD_TYPE=Release',
      ...compilers,
    ]);
  }
  if (parts.includes('node')) {
    rmSync('out/cli', { recursive: true, force: true });
    await build({
      ...FOR_NODE,
      entryPoints: { clscope: 'cli/main.ts' },
      outdir: 'out/cli',
      splitting: true,
    });
    await build({
      ...FOR_NODE,
      entryPoints: {
        worker: 'engine/worker/main.ts',
        agent: 'engine/machine/agent/main.ts',
        replay: 'engine/backends/cuda/counters/replay.ts',
      },
      outdir: 'out/engine',
    });
  }
  if (parts.includes('app')) {
    run('npx', ['electron-vite', 'build', '--logLevel', 'warn']);
  }
});
