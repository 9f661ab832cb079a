import type { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { formatBytes } from '#core/base/units.ts';

export const OUTPUT_CAP_BYTES = 256 * 1024;

/** Reads a stream to its end, so that its writer never blocks, and passes on only its beginning. */
export function forwardCapped(stream: Readable, onText: (text: string) => void): void {
  const decoder = new StringDecoder();
  let seenBytes = 0;
  stream.on('data', (chunk: Buffer) => {
    if (seenBytes < OUTPUT_CAP_BYTES)
      onText(decoder.write(chunk.subarray(0, OUTPUT_CAP_BYTES - seenBytes)));
    seenBytes += chunk.length;
  });
  stream.on('end', () => {
    if (seenBytes > OUTPUT_CAP_BYTES)
      onText(`\n… ${formatBytes(seenBytes - OUTPUT_CAP_BYTES)} more output is not shown.\n`);
  });
}
