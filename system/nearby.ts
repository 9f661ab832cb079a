/** Looks around a source for the headers and the macros that its host program would supply. */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Diagnostic, Missing } from '#core/base/errors.ts';
import { lacksIn, type Lack } from '#core/workload/program/missing.ts';

const LEVELS_UP = 3;
const MOST = { folders: 400, hostFolders: 24, hostFiles: 200, fileBytes: 2 ** 20 };
const HOST_FILE = /\.(c|cc|cpp|cxx|h|hh|hpp|py|mk|cmake)$|^([Mm]akefile|CMakeLists\.txt)$/;
/** Nothing else of a file's text is passed on. */
const VALUE = String.raw`(-?\d[\d.]*(?:e-?\d+)?[fu]?|(?:u?(?:char|short|int|long)|half|float|double)\d*)(?![\w.]|\s*[-+*/<]\s*[\w(])`;

function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The nearest first. It does not leave the repository that the source is in. */
function foldersAround(start: string, levelsUp: number, most: number): string[] {
  const found = new Set([start]);
  for (const folder of found) {
    if (found.size >= most) break;
    const isAbove = start.startsWith(folder);
    const level = relative(folder, start).split(/[\\/]/).filter(Boolean).length;
    if (isAbove && level < levelsUp && !existsSync(join(folder, '.git')))
      found.add(dirname(folder));
    for (const entry of entriesOf(folder))
      if (entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name))
        found.add(join(folder, entry.name));
  }
  return [...found].slice(0, most);
}

function hostFilesAround(folder: string): { path: string; text: string }[] {
  // A sibling's folder is another program's, with other values for the same names.
  const folders = [...foldersAround(folder, 0, MOST.hostFolders), dirname(folder)];
  const paths = folders.flatMap((each) =>
    entriesOf(each)
      .filter((entry) => entry.isFile() && HOST_FILE.test(entry.name))
      .map(({ name }) => join(each, name)),
  );
  return paths.slice(0, MOST.hostFiles).flatMap((path) => {
    try {
      return statSync(path).size > MOST.fileBytes
        ? []
        : { path, text: readFileSync(path, 'latin1') };
    } catch {
      return [];
    }
  });
}

function macroFor(
  { name, kind, isDoubtful }: Lack,
  files: { path: string; text: string }[],
): Missing[] {
  const lead = String.raw`(?:^[ \t]*#[ \t]*define[ \t]+${name}[ \t]+|-D\s*${name}=)`;
  const definition = new RegExp(lead + VALUE, 'm');
  for (const { path, text } of files) {
    const value = definition.exec(text)?.[1];
    if (value) return [{ kind: 'macro', name, value, foundIn: basename(path) }];
  }
  return isDoubtful ? [] : [{ kind: 'macro', name, value: kind === 'type' ? 'float' : '16' }];
}

/** What would mend the build of the source at `path`. A header's folder is relative to that source. */
export function findMissing(path: string, diagnostics: Diagnostic[]): Missing[] {
  const lacks = lacksIn(diagnostics);
  const own = dirname(path);
  if (lacks.length === 0) return [];
  if (lacks[0].kind !== 'header') {
    const files = hostFilesAround(own);
    return lacks.flatMap((lack) => macroFor(lack, files));
  }
  const folders = foldersAround(own, LEVELS_UP, MOST.folders);
  return lacks.flatMap(({ name }): Missing[] => {
    const folder = folders.find((each) => existsSync(resolve(each, name)));
    if (!folder) return [];
    return [{ kind: 'header', name, value: relative(own, folder).replaceAll('\\', '/') || '.' }];
  });
}
