import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

/** Gives the path of the module, which it writes into `folder`. */
export function compileToSpirv(source: string, folder: string): string {
  const [bitcode, module] = [join(folder, 'kernel.bc'), join(folder, 'kernel.spv')];
  const front =
    '-x cl -c -target spir64 -emit-llvm -Xclang -finclude-default-header -Xclang -no-opaque-pointers';
  execFileSync('clang-15', [...front.split(' '), '-o', bitcode, '-'], { input: source });
  execFileSync('llvm-spirv-15', [bitcode, '-o', module]);
  return module;
}
