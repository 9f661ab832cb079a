/** Saves what the user typed over a file, and changes no byte of what they left alone. */
import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { decodeText, sniffEncoding } from '#core/base/decode.ts';
import { inputError } from '#core/base/errors.ts';
import type { NewText } from '#core/protocol/app/service.ts';
import { errorCode, fileError } from './file-errors.ts';
import { writeFileAtomically } from './files.ts';

const MARK = '\ufeff';
/** By byte. Every byte has a character of its own, so any code page survives the way there and back. */
const CODE_PAGE = new TextDecoder('windows-1252').decode(
  Uint8Array.from({ length: 256 }, (_, byte) => byte),
);

/** A line that was there before ends as it did, and a new one as the first. */
function withEndingsOf(before: string, text: string): string {
  const endings = new Map<string, string[]>();
  const lines = [...before.matchAll(/([^\r\n]*)(\r\n?|\n)/g)];
  for (const [, line, ending] of lines.toReversed())
    (endings.get(line) ?? endings.set(line, []).get(line))?.push(ending);
  const usual = lines.at(0)?.[2] ?? '\n';
  return text
    .split('\n')
    .map((line, at, all) =>
      at + 1 < all.length ? line + (endings.get(line)?.pop() ?? usual) : line,
    )
    .join('');
}

function encodeLike(original: Buffer, text: string): Buffer {
  const sniffed = sniffEncoding(original);
  const encoding = sniffed === 'utf-8' && !isUtf8(original) ? 'windows-1252' : sniffed;
  const before = new TextDecoder(encoding).decode(original);
  const hasMark = new TextDecoder(sniffed, { ignoreBOM: true }).decode(original).startsWith(MARK);
  const mark = hasMark ? MARK : '';
  const lines = withEndingsOf(before, text);
  if (encoding === 'windows-1252') {
    const bytes = Uint8Array.from(lines, (character) => CODE_PAGE.indexOf(character));
    return Buffer.concat([Buffer.from(mark), bytes]);
  }
  if (encoding === 'utf-8') return Buffer.from(mark + lines);
  const units = Buffer.from(mark + lines, 'utf16le');
  return encoding === 'utf-16be' ? units.swap16() : units;
}

function readBytes(path: string): Promise<Buffer | null> {
  return readFile(path).catch((error: unknown) => {
    if (errorCode(error) === 'ENOENT') return null;
    throw fileError(error, 'read', path);
  });
}

function bytesOf(text: string, original: Buffer | null, path: string): Buffer {
  if (!original) return Buffer.from(text);
  const bytes = encodeLike(original, text);
  const readBack = decodeText(bytes).split('\n');
  const lost = text.split('\n').findIndex((line, at) => line !== readBack[at]);
  if (lost < 0) return bytes;
  throw inputError(
    `${path} is not UTF-8, and its encoding cannot hold what was typed on line ${lost + 1}.`,
    'Convert the file to UTF-8 in another editor, or remove those characters. Your edits are still open.',
  );
}

/**
 * `basis` is the text that the edit began from. If the file holds another by now, nothing is
 * written, and that text is given back for the user to choose. A file that has gone is made anew,
 * encoded like the bytes that were last read from it.
 */
export async function saveEditedText(
  path: string,
  text: string,
  basis: string,
  lastRead?: Buffer,
): Promise<{ changedTo: string } | null> {
  const original = await readBytes(path);
  const onDisk = original && decodeText(original);
  if (onDisk !== null && onDisk !== basis && onDisk !== text) return { changedTo: onDisk };
  await writeFileAtomically(path, bytesOf(text, original ?? lastRead ?? null, path));
  return null;
}

/**
 * Saves files that belong together, each encoded like the file that it is a copy of. The user has
 * agreed to replace only the first, so nothing is written if another's name is taken.
 */
export async function saveNewTexts(files: NewText[]): Promise<void> {
  const writes = [];
  for (const [at, { path, text, copyOf }] of files.entries()) {
    const existing = at > 0 ? await readBytes(path) : null;
    if (existing && decodeText(existing) !== text) {
      throw inputError(
        `${basename(files[0].path)} needs ${basename(path)} beside it, and a different file has that name there.`,
        'Nothing was written. Choose another name or folder.',
      );
    }
    const original = copyOf ? await readBytes(copyOf) : null;
    if (!existing) writes.push({ path, bytes: bytesOf(text, original, copyOf ?? path) });
  }
  for (const { path, bytes } of writes) await writeFileAtomically(path, bytes);
}
