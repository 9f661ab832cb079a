import { join } from 'node:path';
import { syntheticTrace } from '#core/trace/testing/make-trace.ts';
import { writeTraceFile } from '#system/trace-files.ts';

export async function writeSyntheticTrace(
  folder: string,
  name: string,
  commandCount: number,
): Promise<string> {
  const path = join(folder, name);
  await writeTraceFile(path, syntheticTrace(commandCount));
  return path;
}
