/** Finds the headers that a program's files include, as a compiler would. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { decodeText, sniffEncoding } from '#core/base/decode.ts';
import type { SourceFile } from '#core/workload/program/model.ts';

const INCLUDE_OPTION = /(?<=^|\s)(?:"-I\s*([^"]+)"|-I\s*(?:"([^"]+)"|'([^']+)'|((?:\\ |\S)+)))/g;
export const INCLUDE_LINE = /^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]/gm;

export interface Header extends SourceFile {
  isUtf16: boolean;
}

export interface Sources {
  files: SourceFile[];
  includeFolders: string[];
  /** Without any `-I`. */
  options: string;
  /** Those that plain `#include` lines name, whether or not the preprocessor reaches them. */
  headers: Header[];
}

function readHeader(path: string): Header | null {
  try {
    const bytes = readFileSync(path);
    return { path, text: decodeText(bytes), isUtf16: sniffEncoding(bytes) !== 'utf-8' };
  } catch {
    return null;
  }
}

function findHeaders(files: SourceFile[], folders: string[]): Header[] {
  const headers = new Map<string, Header>();
  const unread = [...files];
  for (const file of unread) {
    for (const [, name] of file.text.matchAll(INCLUDE_LINE)) {
      const path = [dirname(file.path), ...folders]
        .map((folder) => resolve(folder, name))
        .find(existsSync);
      const header = path && !headers.has(path) && readHeader(path);
      if (!header) continue;
      headers.set(header.path, header);
      unread.push(header);
    }
  }
  return [...headers.values()];
}

/** A relative `-I` folder is looked for beside the first source, and then in the working folder. */
export function gatherSources(files: SourceFile[], options: string): Sources {
  const ownFolders = files.map(({ path }) => dirname(path));
  const named = [...options.matchAll(INCLUDE_OPTION)].flatMap((match) => {
    const folder = match.slice(1).join('').replaceAll('\\ ', ' ');
    return [resolve(ownFolders[0], folder), resolve(folder)].filter(existsSync);
  });
  const includeFolders = [...new Set([...ownFolders, ...named])];
  const headers = findHeaders(files, includeFolders);
  return { files, includeFolders, options: options.replace(INCLUDE_OPTION, ''), headers };
}
