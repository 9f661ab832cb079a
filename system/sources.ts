/** Finds the headers that a program's files include, as a compiler would. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { decodeText, sniffEncoding } from '#core/base/decode.ts';
import type { SourceFile } from '#core/workload/program/model.ts';

export const INCLUDE_OPTION =
  /(?<=^|\s)(?:"-I\s*([^"]+)"|-I\s*(?:"([^"]+)"|'([^']+)'|((?:\\ |\S)+)))/g;
export const INCLUDE_LINE = /^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]/gm;
/** Only the preprocessor can tell which file this names. */
export const COMPUTED_INCLUDE = /^[ \t]*#[ \t]*include[ \t]+\w/m;

export interface Header extends SourceFile {
  /** No compiler can read this text from the file: that is UTF-16, or the edit is unsaved. */
  needsCopy: boolean;
}

export interface Sources {
  files: SourceFile[];
  includeFolders: string[];
  /** Without any `-I`. */
  options: string;
  /** Those that plain `#include` lines name, whether or not the preprocessor reaches them. */
  headers: Header[];
  /** The places where one was looked for in vain. A file that appears there changes the program. */
  absent: string[];
}

/** Unsaved texts by absolute path. */
type Edits = Partial<Record<string, string>>;

function readHeader(path: string, edits: Edits): Header | null {
  const edited = edits[path];
  if (edited !== undefined) return { path, text: edited, needsCopy: true };
  try {
    // Reading a pipe or a device may never end.
    if (!statSync(path).isFile()) return null;
    const bytes = readFileSync(path);
    return { path, text: decodeText(bytes), needsCopy: sniffEncoding(bytes) !== 'utf-8' };
  } catch {
    return null;
  }
}

function findHeaders(
  files: SourceFile[],
  folders: string[],
  edits: Edits,
): Pick<Sources, 'headers' | 'absent'> {
  const tried = new Map<string, Header | null>();
  const unread = [...files];
  for (const file of unread) {
    for (const [, name] of file.text.matchAll(INCLUDE_LINE)) {
      for (const folder of [dirname(file.path), ...folders]) {
        const path = resolve(folder, name);
        if (!tried.has(path)) {
          const header = readHeader(path, edits);
          tried.set(path, header);
          if (header) unread.push(header);
        }
        if (tried.get(path)) break;
      }
    }
  }
  return {
    headers: [...tried.values()].filter((header) => header !== null),
    absent: [...tried.keys()].filter((path) => !tried.get(path)),
  };
}

/** From the groups of a match of `INCLUDE_OPTION`. */
export function folderInOption(groups: (string | undefined)[]): string {
  return groups.slice(0, 4).join('').replaceAll('\\ ', ' ');
}

/** A relative `-I` folder is looked for beside the first source, and then in the working folder. */
export function gatherSources(files: SourceFile[], options: string, edits: Edits = {}): Sources {
  const ownFolders = files.map(({ path }) => dirname(path));
  const named = [...options.matchAll(INCLUDE_OPTION)].flatMap((match) => {
    const folder = folderInOption(match.slice(1));
    return [resolve(ownFolders[0], folder), resolve(folder)];
  });
  const folders = [...new Set([...ownFolders, ...named])];
  return {
    files,
    includeFolders: folders.filter((folder) => ownFolders.includes(folder) || existsSync(folder)),
    options: options.replace(INCLUDE_OPTION, ''),
    ...findHeaders(files, folders, edits),
  };
}
