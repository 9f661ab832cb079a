import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { packageRoot } from '#system/installation/index.ts';

export const PROGRAMS = join(packageRoot, 'native/opencl/recorder/testing');

/** Builds one of the C programs into `folder`, and gives its path. */
export function compile(name: string, folder: string, flags = ['-lOpenCL']): string {
  const path = join(folder, name);
  execFileSync('cc', ['-O1', '-pthread', '-o', path, join(PROGRAMS, `${name}.c`), ...flags]);
  return path;
}
