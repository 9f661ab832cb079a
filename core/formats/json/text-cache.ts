import { decodeUtf8OrLatin1 } from '../../base/decode.ts';

interface Entry<T> {
  hash: number;
  bytes: Uint8Array;
  value: T;
}

const PROBES = 4;
const LONGEST_CACHED = 4096;

/**
 * Remembers what a run of bytes decodes to, so that a key or a name met a million times is decoded
 * once. It has a fixed size: when it is full, it forgets.
 */
export class TextCache<T> {
  private readonly entries: (Entry<T> | null)[];

  constructor(
    private readonly decode: (text: string) => T,
    slots: 256 | 16384 = 256,
  ) {
    this.entries = new Array<Entry<T> | null>(slots + PROBES).fill(null);
  }

  get(bytes: Uint8Array, from: number, to: number): T {
    let hash = to - from;
    for (let at = from; at < to; at++) hash = (Math.imul(hash, 31) + bytes[at]) | 0;
    hash = (hash ^ (hash >>> 13)) & 0x3fffffff;
    const home = hash & (this.entries.length - PROBES - 1);

    let free = home;
    for (let slot = home; slot < home + PROBES; slot++) {
      const entry = this.entries[slot];
      if (entry === null) {
        free = slot;
        break;
      }
      const known = entry.bytes;
      if (entry.hash !== hash || known.length !== to - from) continue;
      let same = 0;
      while (same < known.length && known[same] === bytes[from + same]) same++;
      if (same === known.length) return entry.value;
    }
    const value = this.decode(decodeUtf8OrLatin1(bytes.subarray(from, to)));
    if (to - from <= LONGEST_CACHED)
      this.entries[free] = { hash, bytes: bytes.slice(from, to), value };
    return value;
  }
}
