import { accessesOf, type Access } from '../../workload/ordering/accesses.ts';
import type { KernelOperation, MemorySpec, Operation } from '../../workload/plan/model.ts';

/** Of the operations before a kernel, those that shape its inputs, with no mapping left open. */
export function prerequisitesOf(
  kernel: KernelOperation,
  earlier: readonly Operation[],
  memories: readonly MemorySpec[],
): Operation[] {
  const specs = new Map(memories.map((memory) => [memory.name, memory]));
  const placeOf = ({ memory, side }: Access) => `${side} ${memory}`;
  const needed = new Set(accessesOf(kernel, specs).map(placeOf));
  const kept = earlier
    .toReversed()
    .filter((operation) => {
      const accesses = accessesOf(operation, specs);
      if (!accesses.some((access) => access.writes && needed.has(placeOf(access)))) return false;
      for (const access of accesses) needed.add(placeOf(access));
      return true;
    })
    .reverse();

  const open: Extract<Operation, { access: string }>[] = [];
  for (const operation of kept) {
    if (operation.type === 'map') open.push(operation);
    if (operation.type !== 'unmap') continue;
    const { memory, offset } = operation.range;
    open.splice(
      open.findLastIndex(({ range }) => range.memory === memory && range.offset === offset),
      1,
    );
  }
  return [...kept, ...open.map((map) => ({ ...map, type: 'unmap' as const }))];
}
