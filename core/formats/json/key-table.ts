import { Spelling, unescaped, type JsonCursor } from './cursor.ts';
import { TextCache } from './text-cache.ts';

/**
 * Numbers the keys of one kind of object. Writers repeat their order of keys, so it first tries the
 * two that last followed the previous key, which takes one comparison in place of a scan and a hash.
 */
export class KeyTable<Key extends string> {
  readonly codes: Record<Key, number>;
  private readonly cache: TextCache<number>;
  /** Each key with its quotes and its colon. */
  private readonly spellings: Spelling[];
  private readonly followers: Int32Array;
  private previous = 0;

  constructor(keys: readonly Key[]) {
    this.codes = Object.fromEntries(keys.map((key, code) => [key, code])) as Record<Key, number>;
    this.cache = new TextCache((text) => keys.indexOf(unescaped(text) as Key));
    this.spellings = keys.map((key) => new Spelling(new TextEncoder().encode(`"${key}":`)));
    this.followers = new Int32Array(keys.length * 2);
  }

  /** Takes a key and its colon, and gives its code, or -1 for a key that is not in the table. */
  read(cursor: JsonCursor): number {
    const { followers, spellings } = this;
    const slot = this.previous * 2;
    if (cursor.take(spellings[followers[slot]])) return (this.previous = followers[slot]);
    if (cursor.take(spellings[followers[slot + 1]])) return (this.previous = followers[slot + 1]);
    const code = cursor.key(this.cache);
    if (code >= 0) {
      followers[slot + 1] = followers[slot];
      this.previous = followers[slot] = code;
    }
    return code;
  }
}
