import { createReadStream } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { inputError } from '#core/base/errors.ts';
import { launchWorkload } from '#core/workload/recorded/launch-workload.ts';
import type { Launch } from '#core/capture/recorder/launch.ts';
import type { ProcessDecoder } from '#core/capture/recorder/process-decoder.ts';
import { formatWorkload } from '#core/workload/form/to-workload.ts';
import { fileError } from '#system/file-errors.ts';
import { writeFileAtomically } from '#system/files.ts';

const LISTED_KERNELS = 12;

function wholeLaunch(kernel: string, decoders: ProcessDecoder[]): Launch {
  const saved = decoders.find((decoder) => decoder.saved)?.saved;
  if (saved?.isWhole) return saved.launch;
  if (saved) throw inputError(`the first launch of ${kernel} did not finish`);
  const names = [...new Set(decoders.flatMap(({ kernelNames }) => [...kernelNames]))];
  if (names.includes(kernel)) throw inputError(`the first launch of ${kernel} could not be copied`);
  const listed = names.slice(0, LISTED_KERNELS).join(', ');
  const others = `; it launched ${listed}${names.length > LISTED_KERNELS ? ' and others' : ''}`;
  throw inputError(`the program never launched a kernel named ${kernel}${listed && others}`);
}

/** The workload lies elsewhere than the program ran, and compilers also search the working folder. */
function withAbsoluteIncludes({ options, folder, codeKind, code }: Launch): string {
  const option = (path: string): string => {
    const absolute = resolve(folder, path);
    return /\s/.test(absolute) ? `-I "${absolute}"` : `-I ${absolute}`;
  };
  const rewritten = options.replace(
    /(?<!\S)-I\s*(?:"([^"]*)"|(\S+))/g,
    (_whole, quoted?: string, bare?: string) => option(quoted ?? bare ?? '.'),
  );
  const includes = codeKind === 'source' && /^\s*#\s*include/m.test(Buffer.from(code).toString());
  return includes ? `${rewritten} ${option('.')}` : rewritten;
}

/** An earlier capture may have been edited, and NAME.cl may be the program's own source. */
async function unusedStem(kernel: string, folder: string): Promise<string> {
  const files = await readdir(folder);
  const isUsed = (stem: string): boolean =>
    files.some((file) => file.startsWith(`${stem}.`) && /\.(workload\.json|raw)$/.test(file)) ||
    files.some((file) => file.startsWith(`${stem}.captured.`));
  let stem = kernel;
  for (let number = 2; isUsed(stem); number++) stem = `${kernel}-${number}`;
  return stem;
}

/** Writes the workload and its files, and gives its path. An error's message is a clause. */
export async function saveLaunch(
  { kernel, folder }: { kernel: string; folder: string },
  decoders: ProcessDecoder[],
  spool: string,
): Promise<string> {
  const launch = wholeLaunch(kernel, decoders);
  await mkdir(folder, { recursive: true }).catch((error: unknown) => {
    throw fileError(error, 'write', folder);
  });
  const stem = await unusedStem(kernel, folder);
  const { document, codeFile, memoryFiles } = launchWorkload(kernel, stem, {
    ...launch,
    options: withAbsoluteIncludes(launch),
  });
  await writeFileAtomically(join(folder, codeFile), launch.code);
  for (const [index, file] of memoryFiles.entries()) {
    const contents = createReadStream(join(spool, 'launch', String(index)));
    await writeFileAtomically(join(folder, file), contents);
  }
  const path = join(folder, `${stem}.workload.json`);
  const comment = `// The first launch of ${kernel} in a recording, with its memory as it was just before.`;
  await writeFileAtomically(path, `${comment}\n${formatWorkload(document)}`);
  return path;
}
