// Builds the native code's tests under the sanitizers, and runs them.
import { join } from 'node:path';
import { root } from './setup/checkout.js';
import { buildNative } from './setup/cmake.js';
import { main, run, say } from './setup/shell.js';

await main(() => {
  for (const sanitizers of ['address,undefined', 'thread']) {
    say(`native tests with -fsanitize=${sanitizers}`);
    const folder = join(root, 'build', sanitizers.replace(',', '-'));
    buildNative(folder, [
      `-DCLSCOPE_SANITIZE=${sanitizers}`,
      `-DCLSCOPE_OUTPUT=${join(folder, 'out')}`,
    ]);
    // Intel's GPU driver opens libraries with RTLD_DEEPBIND, which the sanitizers refuse.
    const env = { ...process.env, OCL_ICD_VENDORS: 'pocl.icd' };
    run('ctest', ['--output-on-failure', '--no-tests=error', '--timeout', '300'], {
      cwd: folder,
      env,
    });
  }
});
