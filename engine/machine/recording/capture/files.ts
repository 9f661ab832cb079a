import { createReadStream } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { LaunchProgram } from '#core/capture/recorder/launch.ts';
import { formatWorkload } from '#core/workload/form/to-workload.ts';
import type { CapturedWorkload } from '#core/workload/recorded/request.ts';
import type { DataFile, RecordedWorkload } from '#core/workload/recorded/written.ts';
import { fileError } from '#system/file-errors.ts';
import { writeFileAtomically } from '#system/files.ts';

/** The workload lies elsewhere than the program ran, and compilers also search the working folder. */
export function withAbsoluteIncludes(program: LaunchProgram): LaunchProgram {
  const { options, folder, codeKind, code } = program;
  const option = (path: string): string => {
    const absolute = resolve(folder, path);
    return /\s/.test(absolute) ? `-I "${absolute}"` : `-I ${absolute}`;
  };
  const rewritten = options.replace(
    /(?<!\S)-I\s*(?:"([^"]*)"|(\S+))/g,
    (_whole, quoted?: string, bare?: string) => option(quoted ?? bare ?? '.'),
  );
  const includes = codeKind === 'source' && /^\s*#\s*include/m.test(Buffer.from(code).toString());
  return { ...program, options: includes ? `${rewritten} ${option('.')}` : rewritten };
}

/** An earlier capture may have been edited, and NAME.cl may be the program's own source. */
export async function unusedStem(wanted: string, folder: string): Promise<string> {
  await mkdir(folder, { recursive: true }).catch((error: unknown) => {
    throw fileError(error, 'write', folder);
  });
  const files = await readdir(folder);
  const isUsed = (stem: string): boolean =>
    files.some(
      (file) => file.startsWith(`${stem}.`) && /\.(workload\.json|raw|captured\.\w+)$/.test(file),
    );
  let stem = wanted;
  for (let number = 2; isUsed(stem); number++) stem = `${wanted}-${number}`;
  return stem;
}

async function* contentsOf({ bytes, pieces }: DataFile, copies: string): AsyncIterable<Uint8Array> {
  let written = 0;
  for (const { file, offset } of pieces) {
    yield new Uint8Array(offset - written);
    written = offset;
    for await (const chunk of createReadStream(join(copies, file)) as AsyncIterable<Buffer>) {
      written += chunk.length;
      yield chunk;
    }
  }
  yield new Uint8Array(bytes - written);
}

/** The workload's own file comes last, so that one which exists is whole. */
export async function writeWorkload(
  { document, code, data }: RecordedWorkload,
  { folder, stem, copies }: { folder: string; stem: string; copies: string },
  comment: string,
): Promise<Pick<CapturedWorkload, 'path' | 'files' | 'lacksSource'>> {
  for (const { name, program } of code) await writeFileAtomically(join(folder, name), program.code);
  for (const file of data)
    await writeFileAtomically(join(folder, file.name), contentsOf(file, copies));
  const path = join(folder, `${stem}.workload.json`);
  await writeFileAtomically(path, `// ${comment}\n${formatWorkload(document)}`);
  return {
    path,
    files: [...code, ...data].map(({ name }) => join(folder, name)),
    lacksSource: code.some(({ program }) => program.codeKind === 'binary'),
  };
}
