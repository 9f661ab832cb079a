/**
 * The engine's wire format: a length, JSON, and the bytes of the typed arrays that the JSON points
 * at. V8's own serialisation would tie the user's Node to the V8 inside Electron.
 */

const ARRAY_TYPES = {
  Uint8Array,
  Uint8ClampedArray,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
};
type ArrayName = keyof typeof ARRAY_TYPES;

/** Stands in the JSON for a value that JSON lacks. The key cannot be a name in a user's file. */
const TAG = '\u0000';
type Tagged = ['bigint' | 'number', string] | [ArrayName, number, number];

const HEADER_BYTES = 8;

export function encodeFrame(message: unknown): Buffer {
  const blobs: Uint8Array[] = [];
  let blobBytes = 0;
  const json = JSON.stringify(
    message,
    function (this: Record<string, unknown>, key, value: unknown) {
      // A Buffer has already turned itself into JSON by the time `value` is given.
      const original = this[key];
      let tagged: Tagged;
      if (typeof value === 'bigint') tagged = ['bigint', String(value)];
      else if (typeof value === 'number' && !Number.isFinite(value))
        tagged = ['number', String(value)];
      else if (ArrayBuffer.isView(original)) {
        tagged = [(original as Uint8Array)[Symbol.toStringTag], blobBytes, original.byteLength];
        blobs.push(new Uint8Array(original.buffer, original.byteOffset, original.byteLength));
        blobBytes += original.byteLength;
      } else return value;
      return { [TAG]: tagged };
    },
  );
  const text = Buffer.from(json);
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32LE(text.length, 0);
  header.writeUInt32LE(blobBytes, 4);
  return Buffer.concat([header, text, ...blobs]);
}

function revive(tagged: Tagged, blobs: Buffer): unknown {
  if (tagged.length === 2) return tagged[0] === 'bigint' ? BigInt(tagged[1]) : Number(tagged[1]);
  const [name, offset, length] = tagged;
  return new ARRAY_TYPES[name](new Uint8Array(blobs.subarray(offset, offset + length)).buffer);
}

/** A last frame that a crash cut short is left out. */
export async function* decodeFrames(chunks: AsyncIterable<Buffer>): AsyncGenerator {
  let pending: Buffer[] = [];
  let pendingBytes = 0;
  let neededBytes = HEADER_BYTES;
  for await (const chunk of chunks) {
    pending.push(chunk);
    pendingBytes += chunk.length;
    if (pendingBytes < neededBytes) continue;
    let data = Buffer.concat(pending);
    for (neededBytes = HEADER_BYTES; data.length >= HEADER_BYTES; neededBytes = HEADER_BYTES) {
      const textEnd = HEADER_BYTES + data.readUInt32LE(0);
      neededBytes = textEnd + data.readUInt32LE(4);
      if (data.length < neededBytes) break;
      const blobs = data.subarray(textEnd, neededBytes);
      yield JSON.parse(data.toString('utf8', HEADER_BYTES, textEnd), (_key, value: unknown) =>
        typeof value === 'object' && value !== null && TAG in value
          ? revive(value[TAG] as Tagged, blobs)
          : value,
      );
      data = data.subarray(neededBytes);
    }
    pending = [data];
    pendingBytes = data.length;
  }
}
