import { EVENT, EVENT_WORDS, MOST_REGIONS, REGION_UNIT } from '../copy/layout.ts';
import { WORD } from './tallies.ts';

/** The events that a copy has logged. An event is known by its place. */
export class Log {
  readonly count: number;
  /** Each work-item's events are in their own order. */
  readonly byGroup = new Map<number, number[]>();

  constructor(private readonly words: Uint32Array) {
    this.count = words.length / EVENT_WORDS;
    for (let event = 0; event < this.count; event++) {
      const events = this.byGroup.get(this.group(event));
      if (events) events.push(event);
      else this.byGroup.set(this.group(event), [event]);
    }
  }

  /** The events of these groups that pass a test. `flatMap` takes ten times as long. */
  select(groups: number[], isWanted: (event: number) => boolean): number[] {
    const events: number[] = [];
    for (const group of groups)
      for (const event of this.byGroup.get(group) ?? []) if (isWanted(event)) events.push(event);
    return events;
  }

  probe(event: number): number {
    return this.word(event, EVENT.head) & (REGION_UNIT - 1);
  }

  region(event: number): number {
    return (this.word(event, EVENT.head) / REGION_UNIT) & (MOST_REGIONS - 1);
  }

  has(event: number, flag: number): boolean {
    return (this.word(event, EVENT.head) & flag) !== 0;
  }

  group(event: number): number {
    return this.word(event, EVENT.group);
  }

  item(event: number): number {
    return this.word(event, EVENT.item) & 0xffff;
  }

  /** From 1, and 0 in a kernel whose sub-groups never wait for their members. */
  subGroup(event: number): number {
    return this.word(event, EVENT.item) >>> 16;
  }

  /** Equal for the work-items of a warp that are in the same turn of every loop. */
  key(event: number): number {
    return this.word(event, EVENT.key);
  }

  offset(event: number): number {
    return this.word(event, EVENT.low) + WORD * this.word(event, EVENT.high);
  }

  /** How many barriers lie behind it. */
  epoch(event: number): number {
    return this.word(event, EVENT.epoch);
  }

  /** A hash of what was stored. */
  value(event: number): number {
    return this.word(event, EVENT.value);
  }

  private word(event: number, field: number): number {
    return this.words[event * EVENT_WORDS + field];
  }
}

/** The events by what `keyOf` gives them, each list in their order. */
export function groupedBy(
  events: number[],
  keyOf: (event: number) => number,
): Map<number, number[]> {
  const groups = new Map<number, number[]>();
  for (const event of events) {
    const key = keyOf(event);
    const group = groups.get(key);
    if (group) group.push(event);
    else groups.set(key, [event]);
  }
  return groups;
}
