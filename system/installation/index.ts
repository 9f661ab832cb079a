import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** This file and every bundle that holds it (out/cli, out/engine, out/main) lie two folders deep. */
export const packageRoot = fileURLToPath(new URL('../..', import.meta.url));

export const installation = {
  addon: join(packageRoot, 'out/native/clscope.node'),
  recorder: join(packageRoot, 'out/native/libclscope-recorder.so'),
  engine: join(packageRoot, 'out/engine/worker.js'),
  agent: join(packageRoot, 'out/engine/agent.js'),
  replay: join(packageRoot, 'out/engine/replay.js'),
  askpass: join(packageRoot, 'assets/askpass.sh'),
  cli: join(packageRoot, 'out/cli/clscope.js'),
  samples: join(packageRoot, 'sample-kernels'),
  examples: join(packageRoot, 'examples'),
};

/** Electron's own runtime will not do for the engine: its allocator aborts on large buffers. */
export function plainNode(): string {
  if (!process.versions.electron) return process.execPath;
  return process.env.CLSCOPE_NODE ?? 'node';
}
