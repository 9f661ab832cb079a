import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { decodeFrames, encodeFrame } from './frames.ts';

test.each([1, 7, 4096])(
  'messages survive in chunks of %d bytes, and a cut-off one is left out',
  async (chunkBytes) => {
    const messages = [
      { origin: 2n ** 63n + 1n, text: '}{"é', gaps: [NaN, -Infinity, null] },
      {
        odd: new Uint8Array([1, 2, 3]),
        stamps: new BigUint64Array([2n ** 64n - 1n]),
        part: new Float64Array([1, NaN, 3]).subarray(1),
      },
    ];
    const bytes = Buffer.concat([
      ...messages.map(encodeFrame),
      encodeFrame({ lost: true }).subarray(0, 12),
    ]);
    const chunks = Array.from({ length: Math.ceil(bytes.length / chunkBytes) }, (_, i) =>
      bytes.subarray(i * chunkBytes, (i + 1) * chunkBytes),
    );
    expect(await Readable.from(decodeFrames(Readable.from(chunks))).toArray()).toEqual(messages);
  },
);
