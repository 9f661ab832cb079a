// Checks the format of all native code, and runs clang-tidy on what the build compiles.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { root } from './setup/checkout.js';
import { configureNative } from './setup/cmake.js';
import { LINTER_VERSION } from './setup/needs.js';
import { hasProgram, main, run, SetupError } from './setup/shell.js';

const build = join(root, 'build/native');
const [clangFormat, clangTidy] = ['clang-format', 'clang-tidy'].map((name) =>
  hasProgram(`${name}-${LINTER_VERSION}`) ? `${name}-${LINTER_VERSION}` : name,
);

/**
 * Takes files until none is left, and gives those with findings.
 * @param {string[]} files
 */
async function tidy(files) {
  const failed = [];
  for (let file = files.pop(); file; file = files.pop()) {
    try {
      await promisify(execFile)(clangTidy, ['--quiet', '-p', build, file]);
    } catch (error) {
      console.error(
        error instanceof Error && 'stdout' in error && error.stdout ? error.stdout : error,
      );
      failed.push(file);
    }
  }
  return failed;
}

await main(async () => {
  const sources = readdirSync(join(root, 'native'), { recursive: true, encoding: 'utf8' });
  const formatted = sources.filter((name) => /\.(c|cc|h)$/.test(name));
  run(clangFormat, ['--dry-run', '--Werror', ...formatted], { cwd: join(root, 'native') });

  // The product may have been built by other compilers, whose headers clang-tidy would not find.
  configureNative(build, ['-DCMAKE_BUILD_TYPE=Release']);
  /** @type {{ file: string }[]} */
  const commands = JSON.parse(readFileSync(join(build, 'compile_commands.json'), 'utf8'));
  const files = [...new Set(commands.map(({ file }) => file))];
  const failed = await Promise.all(
    Array.from({ length: availableParallelism() }, () => tidy(files)),
  );
  if (failed.flat().length > 0)
    throw new SetupError(`clang-tidy objects to ${failed.flat().join(', ')}.`);
});
