import { sum } from 'd3';
import { accessesOf, type Access } from '#core/workload/ordering/accesses.ts';
import type { MemorySpec, Operation } from '#core/workload/plan/model.ts';

/** What a job keeps on the host, besides a workload's memories themselves. */
export interface HostCopies {
  /** Of each memory that is uploaded or downloaded: one for each kind of host memory in use. */
  ofTransferred: number;
  /** The memories whose contents are kept, to hold later runs against. */
  forReference?: 'written' | 'all';
}

export function bytesOfCopies(
  { ofTransferred, forReference }: HostCopies,
  memories: readonly MemorySpec[],
  operations: Iterable<Operation>,
): number {
  const specs = new Map(memories.map((memory) => [memory.name, memory]));
  const distinct = [...new Set(operations)];
  function bytesTouched(counts: (access: Access, operation: Operation) => boolean): number {
    const names = distinct.flatMap((operation) =>
      accessesOf(operation, specs).flatMap((access) =>
        counts(access, operation) ? [access.memory] : [],
      ),
    );
    return sum(new Set(names), (name) => specs.get(name)?.bytes);
  }
  const transferred =
    ofTransferred * bytesTouched((_, { type }) => type === 'write' || type === 'read');
  if (!forReference) return transferred;
  if (forReference === 'written') return transferred + bytesTouched(({ writes }) => writes);
  const whole = sum(memories, ({ kind, bytes }) => (kind === 'sub-buffer' ? 0 : bytes));
  return transferred + whole + bytesTouched(({ side, writes }) => side === 'host' && writes);
}
