import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { hasProgram } from '../../scripts/setup/shell.js';

/** Gives the path of the module, which it writes into `folder`. */
export function compileToSpirv(source: string, folder: string): string {
  const [bitcode, module] = [join(folder, 'kernel.bc'), join(folder, 'kernel.spv')];
  // Debian 13 has version 19 in place of 15, whose translator needs typed pointers.
  const version = hasProgram('llvm-spirv-15') ? 15 : 19;
  const front = `-x cl -c -target spir64 -emit-llvm -Xclang -finclude-default-header${version === 15 ? ' -Xclang -no-opaque-pointers' : ''}`;
  execFileSync(`clang-${version}`, [...front.split(' '), '-o', bitcode, '-'], { input: source });
  execFileSync(`llvm-spirv-${version}`, [bitcode, '-o', module]);
  return module;
}
