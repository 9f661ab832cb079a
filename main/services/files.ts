import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { decodeText } from '#core/base/decode.ts';
import { inputError } from '#core/base/errors.ts';
import { isOfKind } from '#core/base/file-kinds.ts';
import { saveEditedText, saveNewTexts } from '#system/edited-text.ts';
import { fileError } from '#system/file-errors.ts';
import { readBytesOfText, writeFileAtomically } from '#system/files.ts';
import { filesOfTarget } from '#system/target-files.ts';
import type { FileAccess } from '../file-access.ts';
import type { Service } from '../gateway.ts';
import { Mailbox } from '../mailbox.ts';
import { changesTo } from '../watch-file.ts';

type FileCalls =
  | 'findSources'
  | 'saveText'
  | 'saveNewTexts'
  | 'readText'
  | 'readFile'
  | 'watchFile'
  | 'writeFile'
  | 'beginWrite'
  | 'write'
  | 'endWrite';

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
  const writes = new Set<Promise<unknown>>();
  /** For a file that is deleted while it is open, whose encoding is then known only here. */
  const lastRead = new Map<string, Buffer>();
  let lastWriter = 0;

  function track<Result>(write: Promise<Result>): Promise<Result> {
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
    async findSources(target) {
      access.forReading(target.path);
      const { texts, others, absent } = await filesOfTarget(target);
      const all = [...new Set([...texts, ...others, ...absent])];
      access.grantSources(all);
      const editable = all.filter((path) => texts.includes(path) && access.allows(path));
      return { editable, watched: all.filter((path) => !editable.includes(path)) };
    },

    async readText({ path }) {
      const bytes = await readBytesOfText(access.forReading(path));
      lastRead.set(path, bytes);
      return decodeText(bytes);
    },

    saveText: ({ path, text, basis }) =>
      track(saveEditedText(access.forWriting(path), text, basis, lastRead.get(path))),

    async saveNewTexts(files) {
      const folder = dirname(access.forWriting(files[0].path));
      for (const { path, copyOf } of files) {
        if (copyOf) access.forReading(copyOf);
        const isBeside = resolve(path) === path && dirname(path) === folder;
        if (!isBeside || !isOfKind(path, 'source', 'header', 'workload')) access.forWriting(path);
      }
      await track(saveNewTexts(files));
      access.choose(files.map(({ path }) => path));
    },

    async *readFile(request) {
      const path = access.forReading(request.path);
      try {
        const fileSize = (await stat(path)).size;
        const file: AsyncIterable<Buffer> = createReadStream(path, { highWaterMark: CHUNK_BYTES });
        for await (const bytes of file) yield { bytes, fileSize };
      } catch (error) {
        throw fileError(error, 'read', path);
      }
    },

    async *watchFile({ path }, signal) {
      yield* changesTo(access.forWatching(path), signal);
    },

    writeFile: ({ path, contents }) =>
      track(writeFileAtomically(access.forWriting(path), contents)),

    beginWrite(request, connection) {
      const path = access.forWriting(request.path);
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
