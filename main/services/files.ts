import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { inputError } from '#core/base/errors.ts';
import { fileError } from '#system/file-errors.ts';
import { readTextFile, writeFileAtomically } from '#system/files.ts';
import type { FileAccess } from '../file-access.ts';
import type { Service } from '../gateway.ts';
import { Mailbox } from '../mailbox.ts';
import { changesTo } from '../watch-file.ts';

type FileCalls =
  'readText' | 'readFile' | 'watchFile' | 'writeFile' | 'beginWrite' | 'write' | 'endWrite';

interface Writer {
  connection: AbortSignal;
  /** Null ends the file. */
  pieces: Mailbox<string | Uint8Array | null>;
  ended: AbortSignal;
  written: Promise<void>;
}

const CHUNK_BYTES = 4 << 20;
const PIECES_AHEAD = 4;

async function* contentsOf(
  pieces: Writer['pieces'],
  connection: AbortSignal,
): AsyncGenerator<string | Uint8Array> {
  for await (const piece of pieces.each(connection)) {
    if (piece === null) return;
    yield piece;
  }
  // The writer went away, and half a file must not replace a whole one.
  connection.throwIfAborted();
}

export function fileService(access: FileAccess): {
  service: Pick<Service, FileCalls>;
  settled(): Promise<unknown>;
} {
  const writers = new Map<number, Writer>();
  const writes = new Set<Promise<void>>();
  let lastWriter = 0;

  function track(write: Promise<void>): Promise<void> {
    const forget = (): boolean => writes.delete(write);
    writes.add(write);
    write.then(forget, forget);
    return write;
  }

  function writerOf(id: number, connection: AbortSignal): Writer {
    const writer = writers.get(id);
    if (writer?.connection !== connection) throw inputError('That file is not being written.');
    return writer;
  }

  const service: Pick<Service, FileCalls> = {
    readText: async ({ path }) => readTextFile(await access.forReading(path)),

    async *readFile(request) {
      const path = await access.forReading(request.path);
      try {
        const fileSize = (await stat(path)).size;
        const file: AsyncIterable<Buffer> = createReadStream(path, { highWaterMark: CHUNK_BYTES });
        for await (const bytes of file) yield { bytes, fileSize };
      } catch (error) {
        throw fileError(error, 'read', path);
      }
    },

    async *watchFile({ path }, signal) {
      yield* changesTo(await access.forReading(path), signal);
    },

    writeFile: async ({ path, contents }) =>
      track(writeFileAtomically(await access.forWriting(path), contents)),

    async beginWrite(request, connection) {
      const path = await access.forWriting(request.path);
      const id = ++lastWriter;
      const pieces: Writer['pieces'] = new Mailbox();
      const end = new AbortController();
      const written = track(
        writeFileAtomically(path, contentsOf(pieces, connection)).finally(() => end.abort()),
      );
      writers.set(id, { connection, pieces, ended: end.signal, written });
      connection.addEventListener('abort', () => writers.delete(id));
      return id;
    },

    async write({ writer, contents }, connection) {
      const { pieces, ended, written } = writerOf(writer, connection);
      pieces.put(contents);
      await pieces.roomBelow(PIECES_AHEAD, ended);
      if (ended.aborted) await written;
    },

    endWrite({ writer }, connection) {
      const { pieces, written } = writerOf(writer, connection);
      writers.delete(writer);
      pieces.put(null);
      return written;
    },
  };
  return { service, settled: () => Promise.allSettled(writes) };
}
