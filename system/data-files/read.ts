/** Tells what a data file is. Only one that is nothing else is taken as raw bytes. */
import { isUtf8 } from 'node:buffer';
import { statSync } from 'node:fs';
import { decodeText, sniffEncoding } from '#core/base/decode.ts';
import { inputError } from '#core/base/errors.ts';
import { countOf } from '#core/base/units.ts';
import type { ArrayChoice } from '#core/workload/file/environment.ts';
import type { Elements, Pattern } from '#core/workload/plan/contents.ts';
import type { Contents } from '#core/workload/plan/model.ts';
import { fileError } from '../file-errors.ts';
import { fileSource, RAW_HINT, rawFile, type ByteSource, type DataFile } from './data-file.ts';
import { foreignFormatOf } from './foreign-formats.ts';
import { NPY_MAGIC } from './npy-header.ts';
import { npyFile, npzFile } from './npy.ts';
import { isBytes } from './numbers.ts';
import { PNG_MAGIC, pngFile } from './png.ts';
import { looksLikeTable, tableFile } from './table.ts';

const HEAD_BYTES = 64 * 1024;
const ZIP_MAGIC = 'PK\x03\x04';
/** Fewer raw bytes than this can pass for a line of text by chance. */
const SHORTEST_PROSE = 16;
const WORDS = /[a-z]{3,} [a-z]{3,}/i;
/** Not .npy: the first release's `--dump` wrote raw bytes under any name. */
const NEVER_RAW = /^(npz|png|jpe?g|gif|tiff?|webp|exr|h5|hdf5|xlsx|parquet|safetensors)$/;

/** A kernel that searches or hashes text takes its characters. */
function proseFile(source: ByteSource): DataFile {
  const raw = rawFile(source);
  return {
    ...raw,
    countOf(element) {
      if (isBytes(element)) return raw.countOf(element);
      throw inputError(
        `${source.name} is text, and its characters are no ${element.name}.`,
        `To read it as a table of numbers, end its name in .csv. ${RAW_HINT}`,
      );
    },
  };
}

/** For a name that tells nothing, such as x.dat. */
function textIn(head: Buffer): string | null {
  const text = decodeText(head);
  if (/[^\P{Cc}\t\n]/u.test(text)) return null;
  // Without a mark, UTF-16 may be a list of small shorts.
  const isUnmarked = sniffEncoding(head) !== 'utf-8' && head[0] < 0xfe;
  if (isUnmarked) return text.length >= SHORTEST_PROSE && looksLikeTable(text) ? text : null;
  return /\n|\d[ ,;\t]+[+-]?\d/.test(text) || WORDS.test(text) ? text : null;
}

function identify(source: ByteSource, choice: ArrayChoice): DataFile {
  const ending = /\.(\w+)$/.exec(source.name)?.[1].toLowerCase();
  if (ending === 'raw' || source.length === 0) return rawFile(source);
  const head = source.read(0, HEAD_BYTES);
  const start = head.toString('latin1', 0, 1024);
  if (start.startsWith(NPY_MAGIC)) return npyFile(source);
  if (start.startsWith(PNG_MAGIC)) return pngFile(source);
  if (start.startsWith(ZIP_MAGIC)) return npzFile(source, choice);
  const foreign = foreignFormatOf(start, ending);
  if (foreign)
    throw inputError(
      `${source.name} is ${foreign.name}, which clscope does not read.`,
      `${foreign.advice} ${RAW_HINT}`,
    );
  if (NEVER_RAW.test(ending ?? '') || (ending === 'npy' && NPY_MAGIC.startsWith(start)))
    throw inputError(
      `${source.name} does not begin as a .${ending} file does: it is damaged or misnamed.`,
      RAW_HINT,
    );
  if (ending === 'csv' || ending === 'tsv') return tableFile(source);
  const text = ending === 'txt' ? decodeText(head) : textIn(head);
  if (text === null) return rawFile(source);
  if (looksLikeTable(text)) return ending === 'bin' ? proseFile(source) : tableFile(source);
  // The head may end within a character.
  const isProse =
    head.length >= SHORTEST_PROSE &&
    (WORDS.test(text) || isUtf8(head.subarray(0, head.lastIndexOf('\n'))));
  return ending === 'txt' || isProse ? proseFile(source) : rawFile(source);
}

/** A job asks about each file several times, and text and archives are slow to read. */
const opened = new Map<string, { version: string; file: DataFile }>();

export function openDataFile(path: string, choice: ArrayChoice = {}): DataFile {
  try {
    const stats = statSync(path, { bigint: true });
    if (!stats.isFile()) throw inputError(`Cannot read ${path}: it is not a file.`);
    const version = `${stats.size} ${stats.ctimeNs}`;
    const keyFor = (array?: string): string => `${path}\0${array}`;
    const known = [undefined, choice.array ?? choice.memory]
      .map((array) => opened.get(keyFor(array)))
      .find((entry) => entry?.version === version);
    const file = known?.file ?? identify(fileSource(path, Number(stats.size)), choice);
    opened.set(keyFor(file.array), { version, file });
    if (choice.array !== undefined && file.array === undefined)
      throw inputError(`${path} is no .npz file, so it has no array "${choice.array}".`);
    return file;
  } catch (error) {
    throw fileError(error, 'read', path);
  }
}

export function readContents(
  { path, array }: Extract<Contents, { kind: 'file' }>,
  elements: Elements,
  imageChannels?: string,
): Pattern {
  const file = openDataFile(path, { array });
  const { layout, count } = elements;
  const held = file.size ? count : file.countOf(layout);
  if (held !== count) {
    throw inputError(
      `${path} holds ${countOf(held, 'element')} of ${layout.name}, where ${countOf(count, 'is', 'are')} needed.`,
    );
  }
  return { bytes: count * layout.bytes, pieces: file.pieces(elements, imageChannels) };
}
