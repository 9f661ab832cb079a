import { accessesOf } from '#core/workload/ordering/accesses.ts';
import type { MemorySpec, Operation } from '#core/workload/plan/model.ts';
import type { Tolerance } from '#core/studies/compare/outputs.ts';
import type { Session } from '../../backends/session.ts';
import { Reference } from './compare/reference.ts';

/** What the latest run left in the memories that these operations may write. */
export function referenceFor(
  session: Session,
  operations: readonly Operation[],
  memories: readonly MemorySpec[],
  tolerances?: ReadonlyMap<string, Tolerance>,
): Reference {
  const specs = new Map(memories.map((memory) => [memory.name, memory]));
  const written = new Set(
    [...new Set(operations)]
      .flatMap((operation) => accessesOf(operation, specs))
      .flatMap(({ memory, writes }) => (writes ? [memory] : [])),
  );
  return new Reference(
    session,
    { memories: memories.filter(({ name }) => written.has(name)), steps: [] },
    tolerances,
  );
}
