import { open, stat } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { ClscopeError } from '#core/base/errors.ts';
import { EXPORT_FORMATS, type ExportFormatName } from '#core/formats/export.ts';
import { readTrace } from '#core/formats/read.ts';
import type { Trace } from '#core/trace/model.ts';
import { fileError } from './file-errors.ts';
import { writeFileAtomically } from './files.ts';

const CHUNK_BYTES = 1024 ** 2;

/** Every chunk is the same memory: a stream's new buffers would pile up until the next collection. */
async function* chunksOf(path: string): AsyncGenerator<Uint8Array> {
  const file = await open(path);
  const buffer = new Uint8Array(CHUNK_BYTES);
  try {
    for (;;) {
      const { bytesRead } = await file.read(buffer, 0, CHUNK_BYTES, null);
      if (bytesRead === 0) return;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

export async function readTraceFile(path: string): Promise<Trace> {
  try {
    return await readTrace(chunksOf(path), { fileBytes: (await stat(path)).size });
  } catch (error) {
    if (!(error instanceof ClscopeError)) throw fileError(error, 'read', path);
    throw new ClscopeError({ ...error.failure, message: `${path}: ${error.message}` });
  }
}

/** A name that ends in `.gz` gives a gzipped file. */
export function writeTraceFile(
  path: string,
  trace: Trace,
  format: ExportFormatName = 'json',
): Promise<void> {
  const pieces = EXPORT_FORMATS[format].write(trace);
  // An error in the pipeline reaches the writer through the stream that it reads.
  return writeFileAtomically(
    path,
    path.endsWith('.gz') ? pipeline(Readable.from(pieces), createGzip(), () => undefined) : pieces,
  );
}
