import { inputError } from '../../base/errors.ts';
import { formatBytes } from '../../base/units.ts';
import { TRACE_LIMITS } from '../../trace/limits.ts';
import * as Byte from './bytes.ts';
import { JsonCursor, MalformedJson, NEEDS_MORE, unescaped } from './cursor.ts';
import { TextCache } from './text-cache.ts';

/** A reader must change nothing until it has taken its whole value, since it may be run again. */
export type ValueReader = (cursor: JsonCursor) => void;

export type Section =
  | { read: ValueReader }
  /** A long list. With `onMalformed`, a bad entry is reported there and passed over. */
  | { readEntry: ValueReader; onOpen?: () => void; onMalformed?: (problem: string) => void };

type ListSection = Extract<Section, { readEntry: ValueReader }>;

/** The key under which a document that is itself a list finds its section. */
export const ROOT_LIST = '[]';

const keys = new TextCache(unescaped);

/** Walks the top of a JSON document as its bytes arrive, holding only the value in hand. */
export class DocumentReader {
  private readonly cursor = new JsonCursor();
  private state: 'start' | 'keys' | 'root-list' | 'done' = 'start';
  private list: ListSection | null = null;
  private resyncing = false;
  private rootListClosed = false;
  private wantedBytes = 0;

  constructor(private readonly sections: Map<string, Section>) {}

  feed(chunk: Uint8Array): void {
    const { cursor } = this;
    const length = cursor.end + chunk.length;
    if (length >= cursor.bytes.length) {
      const larger = new Uint8Array(length * 2 + 1);
      larger.set(cursor.bytes.subarray(0, cursor.end));
      cursor.useBytes(larger);
    }
    cursor.bytes.set(chunk, cursor.end);
    cursor.bytes[length] = 0;
    cursor.end = length;
    if (length >= this.wantedBytes) this.drain();
  }

  /** Gives the line at which the text was cut off, or null if it was whole. */
  finish(): number | null {
    this.drain();
    if (this.state === 'start') throw inputError('The file is empty.');
    const { bytes, end } = this.cursor;
    const whole =
      this.state === 'done' ||
      (this.rootListClosed && bytes.subarray(0, end).every((byte) => byte <= Byte.space));
    return whole ? null : this.cursor.line;
  }

  private drain(): void {
    const { cursor } = this;
    let mark = 0;
    for (;;) {
      try {
        for (;;) {
          this.step();
          mark = cursor.at;
        }
      } catch (error) {
        if (error === NEEDS_MORE) break;
        if (!(error instanceof MalformedJson)) throw error;
        if (!this.list?.onMalformed)
          throw inputError(`Line ${this.cursor.line}: ${error.message}.`);
        this.list.onMalformed(error.message);
        this.resyncing = true;
        cursor.at = mark;
        cursor.peek();
        mark = ++cursor.at;
      }
    }
    cursor.discardBefore(mark);
    // Waiting for twice as much keeps the rereading of one long value linear.
    this.wantedBytes = Math.min(cursor.end * 2, TRACE_LIMITS.valueBytes + 1);
    if (cursor.end > TRACE_LIMITS.valueBytes) {
      throw inputError(
        `Line ${this.cursor.line}: one value is longer than ${formatBytes(TRACE_LIMITS.valueBytes)}, which is clscope's limit.`,
      );
    }
  }

  private step(): void {
    const { cursor, list } = this;
    if (this.resyncing) return this.seekEntry();
    const next = cursor.peek();
    if (this.state === 'start') this.open(next);
    else if (this.state === 'done') cursor.fail('the end of the file');
    else if (next === Byte.comma) cursor.at++;
    else if (!list) this.readSection(next);
    else if (next !== Byte.closeList) {
      this.rootListClosed = false;
      list.readEntry(cursor);
    } else {
      cursor.at++;
      // A child process can overwrite a trace's start, which leaves records after the bracket.
      if (this.state === 'root-list') this.rootListClosed = true;
      else this.list = null;
    }
  }

  private open(first: number): void {
    const rootList = this.sections.get(ROOT_LIST);
    if (first === Byte.openObject) this.state = 'keys';
    else if (first === Byte.openList && rootList && 'readEntry' in rootList) {
      this.state = 'root-list';
      this.openList(rootList);
    } else
      throw inputError(
        'This is not a trace: it does not begin as JSON does.',
        'clscope opens its own traces and Chrome trace JSON, plain or gzipped.',
      );
    this.cursor.at++;
  }

  private openList(section: ListSection): void {
    this.list = section;
    section.onOpen?.();
  }

  private readSection(next: number): void {
    const { cursor } = this;
    if (next === Byte.closeObject) {
      cursor.at++;
      this.state = 'done';
      return;
    }
    const key = cursor.key(keys);
    const section = key === ROOT_LIST ? undefined : this.sections.get(key);
    if (!section) cursor.skipValue();
    else if ('read' in section) section.read(cursor);
    else if (!cursor.takeNull()) {
      cursor.expect(Byte.openList, `a list for "${key}"`);
      this.openList(section);
    }
  }

  /** An entry is an object that follows a comma or a line break. One inside it follows a colon. */
  private seekEntry(): void {
    const { cursor } = this;
    const { bytes } = cursor;
    let mayBegin = false;
    for (let { at } = cursor; at < cursor.end; at++) {
      const byte = bytes[at];
      if (mayBegin && (byte === Byte.openObject || byte === Byte.closeList)) {
        cursor.at = at;
        this.resyncing = false;
        return;
      }
      if (byte === Byte.newline) cursor.passNewline(at);
      if (byte === Byte.comma || byte === Byte.newline) mayBegin = true;
      else if (byte > Byte.space) mayBegin = false;
    }
    throw NEEDS_MORE;
  }
}
