/**
 * Reads JSON straight from bytes. `JSON.parse` cannot take a file past 537 million characters, and
 * would make an object for each command.
 */
import { decodeUtf8OrLatin1 } from '../../base/decode.ts';
import { TRACE_LIMITS } from '../../trace/limits.ts';
import {
  backslash,
  closeList,
  closeObject,
  colon,
  comma,
  dot,
  minus,
  n,
  newline,
  nine,
  openList,
  openObject,
  quote,
  space,
  zero,
} from './bytes.ts';
import type { TextCache } from './text-cache.ts';

/** Thrown at the end of the bytes in hand. The caller fetches more, and reads the value again. */
export const NEEDS_MORE = new Error('more bytes are needed');

/** Its message completes "Line 12: …". */
export class MalformedJson extends Error {}

/** A double holds every integer of 15 digits. */
const EXACT_DIGITS = 15;
const NUMBER = /^-?\d+(\.\d+)?([eE][+-]?\d+)?$/;

function endsToken(byte: number): boolean {
  return byte <= space || byte === comma || byte === closeObject || byte === closeList;
}

/** A text that is expected, to be compared four bytes at a time. */
export class Spelling {
  readonly length: number;
  readonly words: Int32Array;
  readonly lastMask: number;

  constructor(text: Uint8Array) {
    this.length = text.length;
    this.words = new Int32Array(Math.ceil(text.length / 4));
    text.forEach((byte, at) => (this.words[at >> 2] |= byte << (8 * (at & 3))));
    this.lastMask = (-1 >>> (8 * (-text.length & 3))) | 0;
  }

  byteAt(at: number): number {
    return (this.words[at >> 2] >>> (8 * (at & 3))) & 0xff;
  }
}

export class JsonCursor {
  /** `bytes[end]` is always 0, which stops every loop without a second comparison. */
  bytes = new Uint8Array(1);
  private words = new DataView(this.bytes.buffer);
  at = 0;
  end = 0;
  /** The text of the last number that needed more than a short run of digits. */
  longNumber = '';
  /** The line of the furthest byte reached. Counting on the way spares a pass over the file. */
  line = 1;
  private lastNewlineAt = -1;

  /** `bytes` must begin where its buffer does. */
  useBytes(bytes: Uint8Array<ArrayBuffer>): void {
    this.bytes = bytes;
    this.words = new DataView(bytes.buffer);
  }

  /** Takes exactly that text, if it stands here and not at the very end. */
  take({ length, words, lastMask }: Spelling): boolean {
    const { at } = this;
    const last = words.length - 1;
    if (at + 4 * words.length > this.end) return false;
    for (let word = 0; word < last; word++)
      if (this.words.getInt32(at + 4 * word, true) !== words[word]) return false;
    if ((this.words.getInt32(at + 4 * last, true) & lastMask) !== words[last]) return false;
    this.at = at + length;
    return true;
  }

  passNewline(at: number): void {
    if (at <= this.lastNewlineAt) return;
    this.lastNewlineAt = at;
    this.line++;
  }

  /** Drops the bytes before `at`, and moves to the first that is left. */
  discardBefore(at: number): void {
    this.bytes.copyWithin(0, at, this.end + 1);
    this.end -= at;
    this.lastNewlineAt -= at;
    this.at = 0;
  }

  /** Skips white space, and gives the next byte without taking it. */
  peek(): number {
    const { bytes } = this;
    let { at } = this;
    while (bytes[at] <= space) {
      if (at >= this.end) throw NEEDS_MORE;
      if (bytes[at] === newline) this.passNewline(at);
      at++;
    }
    this.at = at;
    return bytes[at];
  }

  expect(byte: number, what: string): void {
    if (this.bytes[this.at] !== byte && this.peek() !== byte) this.fail(what);
    this.at++;
  }

  fail(expected: string): never {
    const found = this.text(this.at, Math.min(this.at + 24, this.end)).split(/[\r\n]/)[0];
    throw new MalformedJson(`expected ${expected}, but found ${JSON.stringify(found)}`);
  }

  /** Call it after the opening bracket, and `hasNext` after each entry. */
  hasFirst(closing: number): boolean {
    if (this.peek() !== closing) return true;
    this.at++;
    return false;
  }

  hasNext(closing: number): boolean {
    if (this.bytes[this.at] !== comma && this.peek() !== comma) {
      this.expect(closing, `"," or "${String.fromCharCode(closing)}"`);
      return false;
    }
    return this.bytes[++this.at] === quote || this.hasFirst(closing);
  }

  takeNull(): boolean {
    if (this.peek() !== n) return false;
    const from = this.at;
    this.skipToken();
    const { bytes } = this;
    if (
      this.at - from !== 4 ||
      bytes[from + 1] !== 0x75 ||
      bytes[from + 2] !== 0x6c ||
      bytes[from + 3] !== 0x6c
    ) {
      this.at = from;
      this.fail('a value');
    }
    return true;
  }

  /** NaN for null. */
  number(): number {
    const { bytes } = this;
    if (bytes[this.at] <= space) this.peek();
    const from = this.at;
    let at = from;
    let value = 0;
    let byte = bytes[at];
    for (; byte >= zero && byte <= nine; byte = bytes[++at]) value = value * 10 + (byte - zero);
    if (at > from && at - from <= EXACT_DIGITS && at < this.end && endsToken(byte)) {
      this.at = at;
      return value;
    }
    return this.takeNull() ? NaN : this.unusualNumber();
  }

  private unusualNumber(): number {
    const from = this.at;
    this.skipToken();
    this.longNumber = this.text(from, this.at);
    const value = Number(this.longNumber);
    if (NUMBER.test(this.longNumber) && Number.isFinite(value)) return value;
    this.at = from;
    return this.fail('a number');
  }

  /** Takes a short plain decimal such as 12.345, and gives it in thousandths; else gives NaN. */
  tryThousandths(): number {
    this.peek();
    const { bytes } = this;
    let { at } = this;
    const sign = bytes[at] === minus ? -1 : 1;
    const from = sign < 0 ? ++at : at;
    let value = 0;
    for (; bytes[at] >= zero && bytes[at] <= nine; at++) value = value * 10 + (bytes[at] - zero);
    if (at === from || at - from > EXACT_DIGITS - 3) return NaN;
    let scale = 1000;
    if (bytes[at] === dot) {
      for (at++; scale > 1 && bytes[at] >= zero && bytes[at] <= nine; at++, scale /= 10)
        value = value * 10 + (bytes[at] - zero);
    }
    if (at >= this.end || !endsToken(bytes[at])) return NaN;
    this.at = at;
    return sign * value * scale;
  }

  string<T>(cache: TextCache<T>): T {
    this.expect(quote, 'a string');
    const from = this.at;
    this.at = this.stringEnd(from) + 1;
    return cache.get(this.bytes, from, this.at - 1);
  }

  key<T>(cache: TextCache<T>): T {
    const key = this.string(cache);
    this.expect(colon, '":"');
    return key;
  }

  /** Takes any value, and looks up its JSON text. */
  raw<T>(cache: TextCache<T>): T {
    const from = this.skipValue();
    return cache.get(this.bytes, from, this.at);
  }

  /** Takes any value, for those that are small or rare. */
  value(): unknown {
    const from = this.skipValue();
    return parseJson(this.text(from, this.at));
  }

  text(from: number, to: number): string {
    return decodeUtf8OrLatin1(this.bytes.subarray(from, to));
  }

  /** Gives where the value began. It matches brackets and quotes, and checks nothing else. */
  skipValue(): number {
    const first = this.peek();
    const { bytes } = this;
    const from = this.at;
    if (first === quote) this.at = this.stringEnd(from + 1) + 1;
    else if (first !== openObject && first !== openList) {
      this.skipToken();
      if (this.at === from) this.fail('a value');
    } else {
      let at = from + 1;
      for (let depth = 1; depth > 0; at++) {
        const byte = bytes[at];
        if (byte === quote) at = this.stringEnd(at + 1);
        else if (byte === closeObject || byte === closeList) depth--;
        else if (byte === openObject || byte === openList) {
          if (++depth > TRACE_LIMITS.nesting)
            throw new MalformedJson(
              `values are nested more than ${TRACE_LIMITS.nesting} deep, which is clscope's limit`,
            );
        } else if (byte === newline) this.passNewline(at);
        else if (at >= this.end) throw NEEDS_MORE;
      }
      this.at = at;
    }
    return from;
  }

  private skipToken(): void {
    while (!endsToken(this.bytes[this.at])) this.at++;
    if (this.at >= this.end) throw NEEDS_MORE;
  }

  private stringEnd(from: number): number {
    const { bytes } = this;
    for (let at = from; ; at++) {
      const byte = bytes[at];
      if (byte > quote && byte !== backslash) continue;
      if (byte === quote) return at;
      if (byte === backslash) at++;
      if (at >= this.end) throw NEEDS_MORE;
      if (byte === newline) {
        this.at = from - 1;
        this.fail('a string that ends on its own line');
      }
    }
  }
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new MalformedJson(
      `${JSON.stringify(text.slice(0, 40))} does not begin a valid JSON value`,
    );
  }
}

/** The text between a string's quotes, with its escapes resolved. Some tools escape nothing. */
export function unescaped(text: string): string {
  if (!text.includes('\\')) return text;
  try {
    return JSON.parse(`"${text}"`) as string;
  } catch {
    return text;
  }
}
