import { inputError } from '../base/errors.ts';
import { formatCount } from '../base/units.ts';
import type { Trace, Warning } from '../trace/model.ts';
import { ChromeReader } from './chrome/reader.ts';
import { ClscopeReader } from './clscope/reader.ts';
import { DocumentReader } from './json/document.ts';
import type { FormatReader } from './reader.ts';
import { textStream } from './text-stream.ts';

const READERS: (new () => FormatReader)[] = [ClscopeReader, ChromeReader];

export interface ReadOptions {
  /** Receives the beginning of a large trace while the rest loads. */
  onPartial?: (trace: Trace) => void;
  signal?: AbortSignal;
  /** The size of the file, from which the room that it needs is judged. */
  fileBytes?: number;
}

const FIRST_PARTIAL_BYTES = 4 * 1024 ** 2;
/** Each partial trace is a copy, so they are few: together they cost a seventh of the last one more. */
const PARTIAL_GROWTH = 8;
const LAST_PARTIAL_BYTES = 512 * 1024 ** 2;

/** Reads a trace of any kind that clscope knows, which it tells by the content alone. It keeps no chunk. */
export async function readTrace(
  chunks: AsyncIterable<Uint8Array>,
  { onPartial, signal, fileBytes = 0 }: ReadOptions = {},
): Promise<Trace> {
  const readers = READERS.map((Reader) => new Reader());
  const document = new DocumentReader(
    new Map(readers.flatMap(({ sections }) => Object.entries(sections))),
  );
  const recognising = (): FormatReader | undefined => readers.find((reader) => reader.recognised());
  const gzip = { damaged: false };
  let bytesRead = 0;
  let nextPartialBytes = FIRST_PARTIAL_BYTES;

  for await (const chunk of textStream(chunks, () => (gzip.damaged = true))) {
    signal?.throwIfAborted();
    document.feed(chunk);
    bytesRead += chunk.length;
    if (bytesRead < fileBytes) recognising()?.makeRoom?.(bytesRead / fileBytes);
    if (!onPartial || bytesRead < nextPartialBytes || nextPartialBytes > LAST_PARTIAL_BYTES)
      continue;
    nextPartialBytes = bytesRead * PARTIAL_GROWTH;
    const partial = recognising()?.build('partial', []);
    if (partial) onPartial(partial);
  }
  if (gzip.damaged && bytesRead === 0)
    throw inputError('The gzip file is damaged, and none of it can be unpacked.');

  const cutOffAtLine = document.finish();
  const reader = recognising();
  if (!reader) {
    throw inputError(
      `This is not a trace: it has neither "format":"clscope-trace" nor Chrome trace events${cutOffAtLine ? ', and it is cut off' : ''}.`,
      'To run a workload, name it NAME.workload.json and use `clscope run`.',
    );
  }
  const damage: Warning[] = [];
  if (cutOffAtLine)
    damage.push({
      code: 'cut-off',
      message: `The file is cut off at line ${formatCount(cutOffAtLine)}. It was read as far as it goes.`,
    });
  else if (gzip.damaged)
    damage.push({
      code: 'damaged-gzip',
      message: 'The gzip file failed its checksum, so some of its values may be wrong.',
    });
  return reader.build(cutOffAtLine ? 'cut-off' : 'whole', damage);
}
