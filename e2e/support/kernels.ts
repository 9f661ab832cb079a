import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const BODIES = {
  good: 'data[get_global_id(0)] += 1;',
  crashing: 'data[get_global_id(0) + ((ulong)1 << 44)] += 1;',
  endless: 'while (data[0] != -12345) data[1]++;',
};

/** Writes NAME.cl, whose one kernel has that name and behaves so. */
export async function writeKernel(folder: string, name: keyof typeof BODIES): Promise<string> {
  const path = join(folder, `${name}.cl`);
  await writeFile(path, `kernel void ${name}(global volatile int* data) {\n  ${BODIES[name]}\n}\n`);
  return path;
}
