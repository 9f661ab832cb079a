import * as Byte from '../json/bytes.ts';
import { MalformedJson, unescaped, type JsonCursor } from '../json/cursor.ts';
import { KeyTable } from '../json/key-table.ts';
import { TextCache } from '../json/text-cache.ts';

const keys = new KeyTable(['ph', 'cat', 'name', 'pid', 'tid', 'ts', 'dur', 'id', 'id2', 'args']);
const Key = keys.codes;

function idText(raw: string): string {
  return raw.startsWith('"') ? unescaped(raw.slice(1, -1)) : raw;
}

/** Microseconds in any spelling, as exact nanoseconds; null where the text is no number. */
function exactNanoseconds(text: string): bigint | null {
  const plain = /^(-?)(\d{1,17})(?:\.(\d*))?$/.exec(text);
  if (!plain) {
    const value = text.trim() === '' ? NaN : Number(text);
    return Math.abs(value) < 1e17 ? BigInt(Math.round(value * 1000)) : null;
  }
  const [, sign, whole, fraction = ''] = plain;
  const ns = (BigInt(whole + fraction.padEnd(4, '0').slice(0, 4)) + 5n) / 10n;
  return sign ? -ns : ns;
}

/** 7.0 and 7e0 are 7. But 5.10 is not 5.1, as the Intercept Layer joins two numbers by a point. */
function trackId(raw: string): string {
  const text = idText(raw);
  return /^\d+(\.0+|(\.\d+)?e[+-]?\d+)$/i.test(raw) ? String(Number(text)) : text;
}

/** One Chrome event at a time. Its fields are overwritten by each `read`. */
export class ChromeEvent {
  phase = '';
  category = '';
  name = '';
  pid = '';
  tid = '';
  /** In nanoseconds, and NaN where absent. `start` counts from `timeBase`. */
  start = NaN;
  duration = NaN;
  /** Where the JSON of these begins in the cursor's bytes, or -1: most events never need them. */
  idAt = -1;
  argsAt = -1;
  /** Times since 1970 are too large for a double, so the first such time is taken off them all. */
  timeBase = 0n;

  private timeBaseNs = 0;
  private sawTime = false;
  private readonly words = new TextCache(idText);
  private readonly names = new TextCache(idText, 16384);
  private readonly ids = new TextCache(trackId, 16384);

  read(cursor: JsonCursor): void {
    this.phase = this.category = this.name = this.pid = this.tid = '';
    this.start = this.duration = NaN;
    this.idAt = this.argsAt = -1;
    cursor.expect(Byte.openObject, 'an event');
    for (
      let more = cursor.hasFirst(Byte.closeObject);
      more;
      more = cursor.hasNext(Byte.closeObject)
    ) {
      const key = keys.read(cursor);
      if (key === Key.ph) this.phase = cursor.raw(this.words);
      else if (key === Key.cat) this.category = cursor.raw(this.words);
      else if (key === Key.name) this.name = cursor.raw(this.names);
      else if (key === Key.pid) this.pid = cursor.raw(this.ids);
      else if (key === Key.tid) this.tid = cursor.raw(this.ids);
      else if (key === Key.ts) this.start = this.readStart(cursor);
      else if (key === Key.dur) this.duration = this.readDuration(cursor);
      else if (key === Key.id || key === Key.id2) this.idAt = cursor.skipValue();
      else if (key === Key.args) this.argsAt = cursor.skipValue();
      else cursor.skipValue();
    }
  }

  /** Runs `read` on a value inside the event, and puts the cursor back. */
  revisit<T>(cursor: JsonCursor, at: number, read: () => T): T {
    const after = cursor.at;
    cursor.at = at;
    const value = read();
    cursor.at = after;
    return value;
  }

  id(cursor: JsonCursor): string {
    return this.idAt < 0 ? '' : this.revisit(cursor, this.idAt, () => cursor.raw(this.ids));
  }

  args(cursor: JsonCursor): Record<string, unknown> {
    const after = cursor.at;
    try {
      const args = this.argsAt < 0 ? null : this.revisit(cursor, this.argsAt, () => cursor.value());
      return typeof args === 'object' && args !== null ? (args as Record<string, unknown>) : {};
    } catch (error) {
      // The event's times are good though its tool wrote NaN or an unescaped path here.
      if (!(error instanceof MalformedJson)) throw error;
      cursor.at = after;
      return {};
    }
  }

  private readStart(cursor: JsonCursor): number {
    const plain = cursor.tryThousandths();
    if (!Number.isNaN(plain)) {
      this.sawTime ||= plain !== 0;
      return plain - this.timeBaseNs;
    }
    const from = cursor.skipValue();
    const exact = exactNanoseconds(idText(cursor.text(from, cursor.at)));
    if (exact === null) return NaN;
    if (!this.sawTime && exact > Number.MAX_SAFE_INTEGER / 2) {
      this.timeBase = (exact >> 30n) << 30n;
      this.timeBaseNs = Number(this.timeBase);
    }
    this.sawTime = true;
    return Number(exact - this.timeBase);
  }

  private readDuration(cursor: JsonCursor): number {
    const plain = cursor.tryThousandths();
    if (!Number.isNaN(plain)) return plain;
    const from = cursor.skipValue();
    return Number(exactNanoseconds(idText(cursor.text(from, cursor.at))) ?? NaN);
  }
}
