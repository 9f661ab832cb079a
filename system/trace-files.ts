import { open, stat } from 'node:fs/promises';
import { ClscopeError, inputError } from '#core/base/errors.ts';
import { EXPORT_FORMATS, type ExportFormatName } from '#core/formats/export.ts';
import { readSaved, RESULT_NAMES, type Saved } from '#core/protocol/results.ts';
import type { Trace } from '#core/trace/model.ts';
import { fileError } from './file-errors.ts';
import { gzippedByName, writeFileAtomically } from './files.ts';

const CHUNK_BYTES = 1024 ** 2;

/**
 * Two buffers take turns, one being read while the other is used. A stream’s new buffers would pile
 * up until the next collection.
 */
async function* chunksOf(path: string): AsyncGenerator<Uint8Array> {
  const file = await open(path);
  const readInto = (buffer: Uint8Array) => file.read(buffer, 0, CHUNK_BYTES, null);
  let spare: Uint8Array = new Uint8Array(CHUNK_BYTES);
  let reading = readInto(new Uint8Array(CHUNK_BYTES));
  try {
    for (;;) {
      const { buffer, bytesRead } = await reading;
      if (bytesRead === 0) return;
      reading = readInto(spare);
      // Its failure is met above, or no longer matters.
      reading.catch(() => undefined);
      spare = buffer;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

export async function readSavedFile(path: string): Promise<Saved> {
  try {
    return await readSaved(chunksOf(path), { fileBytes: (await stat(path)).size });
  } catch (error) {
    if (!(error instanceof ClscopeError)) throw fileError(error, 'read', path);
    throw new ClscopeError({ ...error.failure, message: `${path}: ${error.message}` });
  }
}

export function traceIn(saved: Saved, path: string): Trace {
  if (saved.kind === 'trace') return saved.trace;
  throw inputError(
    `${path} is a saved ${RESULT_NAMES[saved.kind]}, and not a trace.`,
    '`clscope report` shows it.',
  );
}

export async function readTraceFile(path: string): Promise<Trace> {
  return traceIn(await readSavedFile(path), path);
}

export function writeTraceFile(
  path: string,
  trace: Trace,
  format: ExportFormatName = 'json',
): Promise<void> {
  return writeFileAtomically(path, gzippedByName(path, EXPORT_FORMATS[format].write(trace)));
}
