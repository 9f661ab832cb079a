import type { MemorySpec, Operation, Plan } from '../../workload/plan/model.ts';
import { vectorLayout } from '../../workload/program/layout.ts';
import type { SeriesKey } from './sweep.ts';

const BYTE = vectorLayout('uchar');
const [FIRST, SECOND] = ['first', 'second'];

/** Ones and not zeros, which a system may back with a single shared page. */
export function sweepBuffers(bytes: number): MemorySpec[] {
  return [FIRST, SECOND].map((name) => ({
    kind: 'buffer',
    name,
    bytes,
    element: BYTE,
    contents: { kind: 'ones' },
  }));
}

/** The plan for one point of a sweep, and the places in it of the commands that are timed. */
export function transferPlan(
  { direction, memory }: SeriesKey,
  bytes: number,
): { plan: Plan; timed: number[] } {
  const [range, other] = [FIRST, SECOND].map((name) => ({ memory: name, offset: 0, bytes }));
  const name = direction;
  const mapping = (access: 'read' | 'write'): Operation[] => [
    { type: 'map', name, range, access },
    { type: 'unmap', name, range, access },
  ];
  const planOf = (timed: number[], ...queues: Operation[][]) => ({
    timed,
    plan: {
      ordering: 'as-written',
      hostMemory: memory === 'pinned' ? 'pinned' : 'pageable',
      queues: queues.map(() => ({ device: 0, outOfOrder: false })),
      commands: queues.flatMap((operations, queue) =>
        operations.map((operation) => ({ operation, queue, waitsFor: [], then: 'flush' })),
      ),
    } satisfies Plan,
  });

  switch (direction) {
    case 'to-device':
      if (memory === 'mapped') return planOf([1], mapping('write'));
      return planOf([0], [{ type: 'write', name, range }]);
    case 'to-host':
      if (memory !== 'mapped') return planOf([0], [{ type: 'read', name, range }]);
      // A driver may skip the copy if the device has not changed the bytes since the last map.
      return planOf(
        [1],
        [{ type: 'fill', name, range, layout: BYTE, value: 1 }, ...mapping('read')],
      );
    case 'on-device':
      return planOf([0], [{ type: 'copy', name, from: range, to: other }]);
    case 'both':
      return planOf(
        [0, 1],
        [{ type: 'write', name, range }],
        [{ type: 'read', name, range: other }],
      );
  }
}
