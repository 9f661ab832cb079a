/** Saves a memory in the format that the file's name asks for. */
import { inputError } from '#core/base/errors.ts';
import { elementOf } from '#core/workload/file/memories.ts';
import { elementCount } from '#core/workload/file/scope.ts';
import type { MemorySpec } from '#core/workload/plan/model.ts';
import { scalarsOf } from '#core/workload/program/layout.ts';
import type { TypeLayout } from '#core/workload/program/model.ts';
import { formatScalar, viewOf } from '#core/workload/program/scalars.ts';
import { npyHeaderFor } from './npy-header.ts';
import { isBytes } from './numbers.ts';

/** Each piece ends on a whole element. */
export type MemoryWriter = (pieces: Iterable<Uint8Array>) => Iterable<Uint8Array | string>;

const NOT_WRITTEN =
  /^(npz|png|jpe?g|bmp|tiff?|exr|p[gpf]m|h5|hdf5|mat|pkl|pickle|pt|xlsx?|json|gz|zip)$/;
const LINES_IN_PIECE = 65_536;

function* asNpy(memory: MemorySpec, pieces: Iterable<Uint8Array>): Iterable<Uint8Array> {
  const element = elementOf(memory);
  const shape = memory.kind === 'image' ? memory.size.toReversed() : [elementCount(memory)];
  const { header, keptBytes } = npyHeaderFor(element, shape);
  yield header;
  for (const piece of pieces)
    yield keptBytes === element.bytes
      ? piece
      : piece.filter((_, at) => at % element.bytes < keptBytes);
}

function* asTable(
  element: TypeLayout,
  delimiter: string,
  pieces: Iterable<Uint8Array>,
): Iterable<string> {
  const scalars = scalarsOf(element);
  for (const piece of pieces) {
    const view = viewOf(piece);
    for (let at = 0; at < piece.length;) {
      let text = '';
      for (let line = 0; line < LINES_IN_PIECE && at < piece.length; line++, at += element.bytes)
        text += `${scalars.map(({ scalar, offset }) => formatScalar(view, at + offset, scalar)).join(delimiter)}\n`;
      yield text;
    }
  }
}

/** Refuses a name that promises a format which it cannot write. */
export function writerFor(path: string, memory: MemorySpec): MemoryWriter {
  const ending = /\.(\w+)$/.exec(path)?.[1].toLowerCase() ?? '';
  const element = elementOf(memory);
  if (ending === 'npy') return (pieces) => asNpy(memory, pieces);
  // A buffer of characters already is text.
  if (ending === 'csv' || ending === 'tsv' || (ending === 'txt' && !isBytes(element)))
    return (pieces) => asTable(element, ending === 'csv' ? ',' : '\t', pieces);
  if (!NOT_WRITTEN.test(ending)) return (pieces) => pieces;
  throw inputError(
    `Cannot save "${memory.name}" as a .${ending} file.`,
    'End the name in .npy, .csv or .tsv, or in .raw for the bytes as they are.',
  );
}
