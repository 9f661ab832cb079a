/** What the timed copy writes, in 64-bit words. */
import type { GroupRun } from '#core/studies/work-groups/combine-runs.ts';
import type { ArgumentValue, KernelOperation } from '#core/workload/plan/model.ts';
import { vectorLayout } from '#core/workload/program/layout.ts';
import type { GroupClock, Session } from '../session.ts';

/** No workload can give a name with a space. */
export const [RECORDS, TIMED_COPY] = ['clscope records', 'clscope timed copy'];

export const HEADER = { local: 0, counter: 3, lock: 4, words: 8 };

/** `unit` is stored plus one, so that zero marks a group that never ran. */
export const RECORD = { unit: 0, start: 1, end: 2, fineStart: 3, fineEnd: 4, words: 5 };

export function recordBytes(groupCount: number): number {
  return 8 * (HEADER.words + RECORD.words * groupCount);
}

export function allocateRecords(session: Session, groups: number): Promise<void> {
  return session.allocate({
    kind: 'buffer',
    name: RECORDS,
    bytes: recordBytes(groups),
    element: vectorLayout('ulong'),
    contents: { kind: 'zeros' },
  });
}

/** Each 64-bit word as its low and its high half. */
export function readRecords(session: Session): Uint32Array {
  const { buffer, byteOffset, length } = Buffer.concat([...session.read(RECORDS, 'device')]);
  return new Uint32Array(buffer, byteOffset, length / 4);
}

export const recordsAnd = (value: number): ArgumentValue[] => [
  { kind: 'memory', memory: RECORDS },
  { kind: 'value', layout: vectorLayout('uint'), value },
];

/** What a spin stored. Null if the clock ran backwards. */
export function ticksIn([low, high]: Uint32Array): number | null {
  return high >= 2 ** 31 ? null : low + high * 2 ** 32;
}

/** A clock's calibration, through the timed copy's kernel that spins. */
export function spinning(
  session: Session,
  launch: KernelOperation,
  kernel: string,
): Pick<GroupClock, 'spin' | 'ticksSpun'> {
  const range = { global: [1], local: [1] };
  return {
    spin: (ticks) => ({ ...launch, program: TIMED_COPY, kernel, range, args: recordsAnd(ticks) }),
    ticksSpun: () => ticksIn(readRecords(session)),
  };
}

/** Halves are subtracted before they are joined, since a reading can exceed 2^53. */
function difference(halves: Uint32Array, later: number, earlier: number): number {
  const high = halves[2 * later + 1] - halves[2 * earlier + 1];
  return high * 2 ** 32 + (halves[2 * later] - halves[2 * earlier]);
}

export function decodeLocalSize(halves: Uint32Array, dimensions: number): number[] {
  return Array.from({ length: dimensions }, (_, axis) => halves[2 * (HEADER.local + axis)]);
}

/**
 * Null if a group left no record. A clock that ran backwards gives a duration of NaN, and one that
 * is each unit's own gives every group a start of 0.
 */
export function decodeRun(
  halves: Uint32Array,
  groupCount: number,
  deviceWide = true,
): GroupRun | null {
  const [start, duration, fine, unit] = [0, 0, 0, 0].map(() => new Float64Array(groupCount));
  let earliest = 0;
  let ticks = 0;
  let fineTicks = 0;
  for (let group = 0; group < groupCount; group++) {
    const at = HEADER.words + RECORD.words * group;
    unit[group] = halves[2 * (at + RECORD.unit)] - 1;
    if (unit[group] < 0) return null;
    if (deviceWide)
      start[group] = difference(halves, at + RECORD.start, HEADER.words + RECORD.start);
    duration[group] = difference(halves, at + RECORD.end, at + RECORD.start);
    fine[group] = difference(halves, at + RECORD.fineEnd, at + RECORD.fineStart);
    earliest = Math.min(earliest, start[group]);
    if (duration[group] < 0 || fine[group] < 0) continue;
    ticks += duration[group];
    fineTicks += fine[group];
  }
  // The fine counter follows the device's frequency, so each run gives its rate anew.
  const sharpened =
    ticks > 0 && fineTicks > 0 ? fine.map((value) => (value * ticks) / fineTicks) : duration;
  return {
    start: start.map((value) => value - earliest),
    duration: sharpened.map((value) => (value < 0 ? NaN : value)),
    unit,
  };
}
