/** Saves what the user typed over a file, and changes no byte of what they left alone. */
import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { decodeText, sniffEncoding } from '#core/base/decode.ts';
import { inputError } from '#core/base/errors.ts';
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

/**
 * `basis` is the text that the edit began from. If the file holds another by now, nothing is
 * written, and that text is given back for the user to choose. A file that has gone is made anew.
 */
export async function saveEditedText(
  path: string,
  text: string,
  basis: string,
): Promise<{ changedTo: string } | null> {
  const original = await readFile(path).catch((error: unknown) => {
    if (errorCode(error) === 'ENOENT') return null;
    throw fileError(error, 'read', path);
  });
  const onDisk = original && decodeText(original);
  if (onDisk !== null && onDisk !== basis && onDisk !== text) return { changedTo: onDisk };

  const bytes = original ? encodeLike(original, text) : Buffer.from(text);
  const readBack = decodeText(bytes).split('\n');
  const lost = text.split('\n').findIndex((line, at) => line !== readBack[at]);
  if (original && lost >= 0) {
    throw inputError(
      `${path} is not UTF-8, and its encoding cannot hold what was typed on line ${lost + 1}.`,
      'Convert the file to UTF-8 in another editor, or remove those characters. Your edits are still open.',
    );
  }
  await writeFileAtomically(path, bytes);
  return null;
}
