import type { Operation, Plan } from '#core/workload/plan/model.ts';
import { vectorLayout } from '#core/workload/program/layout.ts';
import { recordBytes } from '#core/studies/work-groups/records.ts';
import type { Session } from '../../../backends/session.ts';

/** No workload can name a buffer with a space. */
export const RECORDS = 'clscope records';

export function serialPlan(operations: readonly Operation[], device: number): Plan {
  return {
    ordering: 'in-order',
    hostMemory: 'pageable',
    queues: [{ device, outOfOrder: false }],
    commands: operations.map((operation) => ({ operation, queue: 0, waitsFor: [] })),
  };
}

export function allocateRecords(session: Session, groupCount: number): Promise<void> {
  return session.allocate({
    kind: 'buffer',
    name: RECORDS,
    bytes: recordBytes(groupCount),
    element: vectorLayout('ulong'),
    contents: { kind: 'zeros' },
  });
}

/** Each 64-bit word as its low and its high half. */
export function readRecords(session: Session): Uint32Array {
  const { buffer, byteOffset, length } = Buffer.concat([...session.read(RECORDS, 'device')]);
  return new Uint32Array(buffer, byteOffset, length / 4);
}
