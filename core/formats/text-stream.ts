import { inputError } from '../base/errors.ts';
import { sniffEncoding } from '../base/decode.ts';
import { formatBytes } from '../base/units.ts';
import { TRACE_LIMITS } from '../trace/limits.ts';

type Chunks = AsyncIterable<Uint8Array>;

const HEAD_BYTES = 4;
/** A small file may expand as much as it likes. */
const FREE_EXPANSION_BYTES = 64 * 1024 ** 2;

/** The same bytes, in which the first chunk is long enough to tell what kind of file it is. */
async function* withLongHead(chunks: Chunks): AsyncGenerator<Uint8Array> {
  let head: Uint8Array | null = new Uint8Array();
  for await (const chunk of chunks) {
    if (!head) {
      yield chunk;
      continue;
    }
    head = head.length === 0 ? new Uint8Array(chunk) : Uint8Array.from([...head, ...chunk]);
    if (head.length < HEAD_BYTES) continue;
    yield head;
    head = null;
  }
  if (head?.length) yield head;
}

async function* byHead(
  chunks: Chunks,
  choose: (head: Uint8Array, all: Chunks) => Chunks,
): AsyncGenerator<Uint8Array> {
  const rest = withLongHead(chunks);
  try {
    const first = await rest.next();
    if (first.done) return;
    const all = async function* (): AsyncGenerator<Uint8Array> {
      yield first.value;
      yield* rest;
    };
    yield* choose(first.value, all());
  } finally {
    await rest.return(undefined);
  }
}

async function* gunzipped(chunks: Chunks, onDamage: () => void): AsyncGenerator<Uint8Array> {
  const stream = new DecompressionStream('gzip');
  const writer = stream.writable.getWriter();
  const reader = stream.readable.getReader();
  let packedBytes = 0;
  let unpackedBytes = 0;
  const source: { error?: Error } = {};

  // Each write waits for the reader below, so the file is never far ahead of the parser.
  const feed = async (): Promise<void> => {
    try {
      for await (const chunk of chunks) {
        packedBytes += chunk.length;
        if (
          await writer.write(new Uint8Array(chunk)).then(
            () => false,
            () => true,
          )
        )
          return;
      }
    } catch (error) {
      source.error = error as Error;
    }
    await writer.close().catch(() => undefined);
  };
  const feeding = feed();
  try {
    for (;;) {
      const piece = await reader.read().catch(() => null);
      if (!piece) onDamage();
      if (!piece || piece.done) break;
      const bytes = piece.value as Uint8Array;
      unpackedBytes += bytes.length;
      if (
        unpackedBytes > FREE_EXPANSION_BYTES &&
        unpackedBytes > packedBytes * TRACE_LIMITS.gzipExpansion
      ) {
        throw inputError(
          `The file unpacks to more than ${TRACE_LIMITS.gzipExpansion} times its size, which is clscope's limit.`,
          'If it really is a trace, unpack it with gunzip first.',
        );
      }
      yield bytes;
    }
  } finally {
    void reader.cancel().catch(() => undefined);
  }
  if (source.error) await feeding.then(() => Promise.reject(source.error));
}

async function* asUtf8(head: Uint8Array, chunks: Chunks): AsyncGenerator<Uint8Array> {
  const encoding = sniffEncoding(head);
  const decoder = encoding === 'utf-8' ? null : new TextDecoder(encoding);
  let markBytes = head[0] === 0xef && head[1] === 0xbb && head[2] === 0xbf ? 3 : 0;
  let total = 0;
  for await (const chunk of chunks) {
    total += chunk.length;
    if (total > TRACE_LIMITS.textBytes)
      throw inputError(
        `The trace is longer than ${formatBytes(TRACE_LIMITS.textBytes)}, which is clscope's limit.`,
      );
    yield decoder
      ? new TextEncoder().encode(decoder.decode(chunk, { stream: true }))
      : chunk.subarray(markBytes);
    markBytes = 0;
  }
}

/** A file's text as UTF-8 bytes, whether it was gzipped, UTF-16 or given a byte-order mark. */
export function textStream(chunks: Chunks, onDamagedGzip: () => void): Chunks {
  const unpacked = byHead(chunks, (head, all) =>
    head[0] === 0x1f && head[1] === 0x8b ? gunzipped(all, onDamagedGzip) : all,
  );
  return byHead(unpacked, asUtf8);
}
