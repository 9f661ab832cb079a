/** The memory of a dry run. It holds only what was stored, and makes up the rest. */
import { isFloatingPoint } from '../program/layout.ts';
import { firstLane, WRAP, type Value } from './arithmetic.ts';
import type { Outline, Site } from './outline.ts';

/** An address is a number: its memory's place times this, with offset zero in the middle. */
const SPAN = 2 ** 40;
export const addressOf = (memory: number): number => (memory + 1.5) * SPAN;

/** Which of the values in its range a load of the user's data gives. */
export type Draw = 'least' | 'greatest' | 'mixed';

/** What is behind one of the kernel's parameters. */
export interface Given {
  /** It may not be used past this. */
  mostBytes: number;
  /** Of its whole numbers. Its others lie from 0 to 1, unless the two are equal. */
  range: [least: number, greatest: number] | 'iota';
  isGlobal: boolean;
}

/** What one site did to one memory, for one work-item. */
export interface Touch {
  site: number;
  memory: number;
  isStore: boolean;
  firstOffset: number;
  /** How far its second use lay from its first, as in a loop. */
  stride?: number;
  end: number;
}

export interface Fault {
  line: number | null;
  /** Such as "reads before the start of a". */
  what: string;
}

interface Contents {
  stored: Map<number, Value>;
  /** Stands in for what other work-items, or turns that were skipped, would have stored. */
  latest: Value;
  /** Where the struct that was copied here lies, less its offset. */
  copyOf?: number;
}

/** From 0 up to 1. */
function scrambled(memory: number, offset: number): number {
  let bits = Math.imul(offset + memory * 7919 + 1, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  return ((bits ^ (bits >>> 13)) >>> 0) / 2 ** 32;
}

export class Memories {
  draw: Draw = 'mixed';
  /** While a loop's end is searched for, nothing is noted or stored. */
  muted = 0;
  touches = new Map<number, Touch>();
  readonly faults = new Map<string, Fault>();
  private readonly contents: (Contents | undefined)[] = [];

  constructor(
    private readonly outline: Outline,
    private readonly given: ReadonlyMap<number, Given>,
  ) {}

  beginItem(draw: Draw): void {
    this.draw = draw;
    this.muted = 0;
    this.touches = new Map();
  }

  /** Every number in it is this one. */
  fill(memory: number, value: Value): void {
    this.contents[memory] = { stored: new Map(), latest: value };
  }

  fault(line: number | null, what: string): void {
    if (!this.muted) this.faults.set(`${line} ${what}`, { line, what });
  }

  access(place: number, address: number, count: number, value?: Value): Value {
    const site = this.outline.sites[place];
    const memory = Math.floor(address / SPAN) - 1;
    const offset = address - addressOf(memory);
    const isStore = value !== undefined;
    const isKnown = memory >= 0 && memory < this.outline.memories.length;
    if (!this.muted) this.note(place, isKnown ? memory : -1, offset, count, isStore);
    if (!isKnown) return value ?? NaN;
    if (site.isAtomic) return NaN;
    if (!isStore) return site.scalar ? this.load(site, memory, offset) : address;
    if (this.muted || this.given.get(memory)?.isGlobal) return value;
    const contents: Contents = (this.contents[memory] ??= { stored: new Map(), latest: 0 });
    if (site.scalar) {
      contents.stored.set(offset, (contents.latest = value));
    } else {
      contents.stored.clear();
      contents.copyOf = firstLane(value) - offset;
    }
    return value;
  }

  private note(place: number, memory: number, offset: number, count: number, isStore: boolean) {
    const { bytes, line } = this.outline.sites[place];
    const end = memory < 0 ? 0 : offset + bytes * (count || 1);
    const key = place + memory * this.outline.sites.length;
    const touch = this.touches.get(key);
    if (touch) {
      touch.end = Math.max(touch.end, end);
      touch.stride ??= offset - touch.firstOffset;
    } else {
      const first = { site: place, memory, isStore, firstOffset: offset, stride: undefined, end };
      this.touches.set(key, first);
    }
    if (memory < 0) return;
    const { name, bytes: own } = this.outline.memories[memory];
    // An array with no stated length has no bytes.
    const most = own ?? this.given.get(memory)?.mostBytes;
    if (offset >= 0 && (!most || end <= most)) return;
    const where = offset < 0 ? 'before the start' : 'past the end';
    this.fault(line, `${isStore ? 'writes' : 'reads'} ${where} of ${name}`);
  }

  private load(site: Site, memory: number, offset: number, depth = 0): Value {
    const given = this.given.get(memory);
    if (given?.isGlobal) return this.madeUp(site, given, scrambled(memory, offset), offset);
    const contents = this.contents[memory];
    const stored = contents?.stored.get(offset);
    if (stored !== undefined || !contents) return stored ?? 0;
    const source = (contents.copyOf ?? NaN) + offset;
    const from = Math.floor(source / SPAN) - 1;
    if (!(from >= 0) || depth > 4) return contents.latest;
    return this.load(site, from, source - addressOf(from), depth + 1);
  }

  private madeUp(
    { scalar, bytes }: Site,
    { range }: Given,
    chance: number,
    offset: number,
  ): number {
    if (range === 'iota') return Math.floor(offset / bytes);
    const [least, greatest] = range;
    const share = this.draw === 'mixed' ? chance : this.draw === 'least' ? 0.001 : 0.999;
    if (least === greatest || !scalar) return least;
    if (isFloatingPoint(scalar)) return share;
    const isGreatest = this.draw === 'greatest';
    return WRAP[scalar](isGreatest ? greatest : least + Math.floor(share * (greatest - least + 1)));
  }
}
