/** Turns a program's files and options into what every driver's compiler accepts. */
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { SourceFile } from '#core/workload/program/model.ts';
import { makeScratchFolder } from './scratch.ts';
import { INCLUDE_LINE, type Sources } from './sources.ts';

const JOINED_PLACE = /(?<=^|\s)(?:input\.cl|<kernel>|<source>|<stdin>):(\d+)/g;
const PLAIN_PATH = /^[\w/\\:.+-]+$/;

export interface CompilerInput {
  text: string;
  options: string;
  /** Puts the user's own paths back into the compiler's log. */
  restorePaths: (log: string) => string;
}

const MACRO_OPTION = /(?<=^|\s)(-[DUI])\s*((?:"[^"]*"|\S)+)/g;

/** The `-D`, `-U` and `-I` options, each as one word without its quotes, and the text of the others. */
export function preprocessorOptions(options: string): { words: string[]; others: string } {
  const words = [...options.matchAll(MACRO_OPTION)].map(
    ([, flag, value]) => flag + value.replace(/(?<!\\)"/g, '').replaceAll('\\"', '"'),
  );
  return { words, others: options.replace(MACRO_OPTION, '') };
}

const inMirror = (mirror: string, path: string): string => join(mirror, path.replace(':', ''));

/** A header that is named by its full path would be read from the disk, past its copy. */
function withMirrorNamed(text: string, { headers }: Sources, mirror: string): string {
  return text.replace(INCLUDE_LINE, (line, name: string) =>
    isAbsolute(name) && headers.some(({ path }) => path === resolve(name))
      ? `#include "${inMirror(mirror, resolve(name))}"`
      : line,
  );
}

/** Where one header needs a copy, all are copied as UTF-8, keeping their relative places. */
function mirrorHeaders(sources: Sources, mirror: string): string[] {
  const folders = sources.includeFolders.map((folder) => inMirror(mirror, folder));
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  for (const { path, text } of sources.headers) {
    mkdirSync(dirname(inMirror(mirror, path)), { recursive: true });
    writeFileSync(inMirror(mirror, path), withMirrorNamed(text, sources, mirror));
  }
  return folders;
}

/** Drivers search the working folder first, where another header may have the same name. */
function withIncludesPinned({ path, text }: SourceFile, folder: string): string {
  return text.replace(INCLUDE_LINE, (line, name: string) =>
    line.endsWith('"') && !isAbsolute(name) && existsSync(join(dirname(path), name))
      ? `#include "${folder}/${name}"`
      : line,
  );
}

/** Some compilers ignore `#line`, and count through the joined text under a name of their own. */
function withOwnLines(log: string, files: SourceFile[], texts: string[]): string {
  return log.replace(JOINED_PLACE, (place, digits: string) => {
    let line = Number(digits);
    for (const [index, text] of texts.entries()) {
      const lines = text.split('\n').length - 1;
      if (line <= lines) return `${files[index].path}:${line - 1}`;
      line -= lines;
    }
    return place;
  });
}

/** A link is of no use where its own path has a space. */
export function makePlainScratchFolder(): string {
  const isUsable = PLAIN_PATH.test(resolve(tmpdir())) || process.platform === 'win32';
  return makeScratchFolder('clscope-', isUsable ? undefined : '/tmp');
}

/** Drivers split their options at spaces, each in its own way, so odd folders go through links. */
export async function withCompilerInput<Result>(
  sources: Sources,
  use: (input: CompilerInput) => Promise<Result>,
): Promise<Result> {
  let scratch: string | undefined;
  const inScratch = (name: string) => join((scratch ??= makePlainScratchFolder()), name);
  try {
    const aliases = new Map<string, string>();
    const needsMirror = sources.headers.some((header) => header.needsCopy);
    const mirrors = needsMirror ? mirrorHeaders(sources, inScratch('utf8')) : [];
    const folders = [...mirrors, ...sources.includeFolders].map((folder, index) => {
      if (PLAIN_PATH.test(folder)) return folder;
      const link = inScratch(`${index}-include`);
      symlinkSync(folder, link, 'junction');
      aliases.set(link, folder);
      return link;
    });
    if (needsMirror) aliases.set(inScratch('utf8'), '');
    const texts = sources.files.map((file, index) => {
      const alias = `<${index}>${basename(file.path).replace(/[^\w.-]/g, '_')}`;
      aliases.set(alias, file.path);
      const ownFolder = folders[sources.includeFolders.indexOf(dirname(file.path))];
      const text = needsMirror ? withMirrorNamed(file.text, sources, inScratch('utf8')) : file.text;
      return `#line 1 "${alias}"\n${withIncludesPinned({ ...file, text }, ownFolder)}\n\n`;
    });
    return await use({
      text: texts.join(''),
      options: [sources.options, ...folders.map((folder) => `-I${folder}`)].join(' '),
      restorePaths: (log) =>
        [...aliases].reduce(
          (text, [alias, path]) => text.replaceAll(alias, () => path),
          withOwnLines(log, sources.files, texts),
        ),
    });
  } finally {
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  }
}
