import { DamagedRecord, entryOf, type RecordReader } from '../records.ts';
import type { HostRecords } from '../host-records.ts';
import type { Work } from './work.ts';

/** In the order of `Role` in native/cuda/recorder/functions.h. */
const ROLES = [
  'launch',
  'launchGraph',
  'enqueue',
  'blockingCopy',
  'recordEvent',
  'streamWaitsForEvent',
  'waitForStream',
  'waitForEvent',
  'waitForDevice',
  'pollStream',
  'pollEvent',
] as const;
export type Role = (typeof ROLES)[number];
const ENQUEUEING: ReadonlySet<Role> = new Set(ROLES.slice(0, 4));

export interface DriverFunction {
  name: string;
  role: Role;
}

/** A call that orders work on streams. */
export interface StreamCall extends DriverFunction {
  /** Some stream was being captured into a graph, so it may have enqueued nothing. */
  isDuringCapture: boolean;
  thread: number;
  /** CUPTI gives the call's work the same number. */
  correlation: number;
  context: number;
  stream: number;
  event: number;
  start: number;
  /** NaN until it has returned. */
  end: number;
  stack: number;
  status: number;
  work: Work[];
}

export function mayHaveEnqueued({ role, status }: StreamCall): boolean {
  return status === 0 && ENQUEUEING.has(role);
}

export function readFunction(fields: RecordReader): DriverFunction {
  return { role: entryOf(ROLES, fields.u8()), name: fields.text() };
}

export function readStreamCall(
  fields: RecordReader,
  functions: (DriverFunction | undefined)[],
  host: HostRecords,
): StreamCall {
  const { name, role } = entryOf(functions, fields.u16());
  const call = {
    name,
    role,
    isDuringCapture: fields.flag(),
    thread: host.thread(fields.u32()),
    correlation: fields.u32(),
    context: fields.u32(),
    stream: fields.u32(),
    event: fields.u64(),
    start: fields.time(),
    end: fields.time(true),
    stack: host.stack(fields.u32()),
    status: fields.i32(),
    work: [],
  };
  if (call.end < call.start) throw new DamagedRecord();
  return call;
}
