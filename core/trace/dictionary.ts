import { checkLimit, TRACE_LIMITS } from './limits.ts';
import type { BufferAccess, CommandTraits } from './model.ts';

function copyAccesses(accesses: BufferAccess[]): BufferAccess[] {
  return accesses.map(({ buffer, offset, bytes, assumed }) =>
    assumed ? { buffer, offset, bytes, assumed } : { buffer, offset, bytes },
  );
}

/** Equal traits get equal JSON, whatever their key order and whatever else their object holds. */
function canonical(given: CommandTraits): CommandTraits {
  const { range, reads, writes, qualifiersUnknown, hostMemory, work } = given;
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
  if (work) traits.work = work;
  return traits;
}

/** The names and traits that a trace's rows point at, each held once. */
export class Dictionary {
  readonly names: string[] = [];
  readonly traits: CommandTraits[] = [{}];
  private readonly nameIndices = new Map<string, number>();
  private readonly traitsIndices = new Map([['{}', 0]]);

  nameIndex(name: string): number {
    let index = this.nameIndices.get(name);
    if (index === undefined) {
      index = this.names.push(name) - 1;
      checkLimit(this.names.length, TRACE_LIMITS.names, 'distinct names');
      this.nameIndices.set(name, index);
    }
    return index;
  }

  traitsIndex(given: CommandTraits): number {
    const traits = canonical(given);
    const key = JSON.stringify(traits);
    let index = this.traitsIndices.get(key);
    if (index === undefined) {
      index = this.traits.push(traits) - 1;
      checkLimit(this.traits.length, TRACE_LIMITS.traits, 'distinct ranges and buffer accesses');
      this.traitsIndices.set(key, index);
    }
    return index;
  }
}
