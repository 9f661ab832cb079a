import { checkLimit, TRACE_LIMITS } from './limits.ts';
import type { BufferAccess, CommandTraits } from './model.ts';

/** Entries numbered in the order in which their keys were first met. */
export class Numbering<Key, Entry> {
  readonly entries: Entry[] = [];
  private readonly indices = new Map<Key, number>();

  constructor(
    private readonly limit: number,
    private readonly what: string,
  ) {}

  /** `describe` is called once for each key. */
  of(key: Key, describe: (key: Key, index: number) => Entry): number {
    let index = this.indices.get(key);
    if (index === undefined) {
      index = this.entries.length;
      checkLimit(index + 1, this.limit, this.what);
      this.entries.push(describe(key, index));
      this.indices.set(key, index);
    }
    return index;
  }
}

export const itself = <Key>(key: Key): Key => key;

function copyAccesses(accesses: BufferAccess[]): BufferAccess[] {
  return accesses.map(({ buffer, offset, bytes, assumed }) =>
    assumed ? { buffer, offset, bytes, assumed } : { buffer, offset, bytes },
  );
}

/** Equal traits get equal JSON, whatever their key order and whatever else their object holds. */
function canonical(given: CommandTraits): CommandTraits {
  const { range, reads, writes, qualifiersUnknown, hostMemory, mapAccess, work } = given;
  const traits: CommandTraits = {};
  if (range) {
    traits.range = { global: range.global };
    if (range.local) traits.range.local = range.local;
    if (range.offset) traits.range.offset = range.offset;
  }
  if (reads ?? writes) {
    traits.reads = copyAccesses(reads ?? []);
    traits.writes = copyAccesses(writes ?? []);
  }
  if (qualifiersUnknown) traits.qualifiersUnknown = true;
  if (hostMemory) traits.hostMemory = hostMemory;
  if (mapAccess) traits.mapAccess = mapAccess;
  if (work) traits.work = work;
  return traits;
}

/** The names and traits that a trace's rows point at, each held once. */
export class Dictionary {
  private readonly byName = new Numbering<string, string>(TRACE_LIMITS.names, 'distinct names');
  private readonly byTraits = new Numbering<string, CommandTraits>(
    TRACE_LIMITS.traits,
    'distinct ranges and buffer accesses',
  );
  readonly names = this.byName.entries;
  readonly traits = this.byTraits.entries;

  constructor() {
    this.traitsIndex({});
  }

  nameIndex(name: string): number {
    return this.byName.of(name, itself);
  }

  traitsIndex(given: CommandTraits): number {
    const traits = canonical(given);
    return this.byTraits.of(JSON.stringify(traits), () => traits);
  }
}
