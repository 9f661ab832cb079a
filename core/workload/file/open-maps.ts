import { inputError } from '../../base/errors.ts';
import { accessesOf, type Access } from '../ordering/accesses.ts';
import type { MemorySpec, Operation } from '../plan/model.ts';

type Mapping = Extract<Operation, { type: 'map' | 'unmap' }>;

function conflict(a: Access, b: Access): boolean {
  const overlap = a.memory === b.memory && a.side === b.side && a.start < b.end && b.start < a.end;
  return overlap && a.side === 'device' && (a.writes || b.writes);
}

/** Pairs each unmap with its map, and refuses the uses of mapped memory that OpenCL leaves undefined. */
export class OpenMaps {
  private readonly open = new Map<string, Mapping[]>();
  private readonly memories: Map<string, MemorySpec>;

  constructor(memories: Map<string, MemorySpec>) {
    this.memories = memories;
  }

  /** Returns the operation, or for an unmap one that has its map's access. */
  follow(operation: Operation): Operation {
    if (this.open.size === 0 && operation.type !== 'map' && operation.type !== 'unmap') {
      return operation;
    }
    const accesses = accessesOf(operation, this.memories);
    if (operation.type === 'unmap') return this.close(operation, accesses[0].memory);
    for (const access of accesses) {
      const map = this.open
        .get(access.memory)
        ?.find((other) => conflict(accessesOf(other, this.memories)[0], access));
      if (map) throw inputError(`"${map.name}" is still mapped here.`, 'Unmap it first.');
    }
    if (operation.type === 'map') {
      const [{ memory }] = accesses;
      this.open.set(memory, [...(this.open.get(memory) ?? []), operation]);
    }
    return operation;
  }

  requireNone(): void {
    for (const [map] of this.open.values()) {
      throw inputError(`"${map.name}" is mapped and never unmapped.`, 'Add an "unmap" step.');
    }
  }

  private close(unmap: Mapping, memory: string): Mapping {
    const maps = this.open.get(memory) ?? [];
    const at = maps.findLastIndex(
      ({ range }) =>
        range.memory === unmap.range.memory &&
        range.offset === unmap.range.offset &&
        range.bytes === unmap.range.bytes,
    );
    if (at < 0) throw inputError('No earlier step has mapped just this range.');
    const [{ access }] = maps.splice(at, 1);
    if (maps.length === 0) this.open.delete(memory);
    return { ...unmap, access };
  }
}
