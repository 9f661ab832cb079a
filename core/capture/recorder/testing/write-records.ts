/** Writes records as the recorder does, for the cases that no real program makes on demand. */
import { RecordKind } from '../records.ts';

const bytesOf = (array: ArrayBufferView): number[] => [...new Uint8Array(array.buffer)];
const u16 = (value: number) => bytesOf(Uint16Array.of(value));
const u32 = (...values: number[]) => bytesOf(Uint32Array.from(values));
const u64 = (...values: bigint[]) => bytesOf(BigUint64Array.from(values));
const f64 = (...values: number[]) => bytesOf(Float64Array.from(values));
const text = (value: string) => [...u32(value.length), ...new TextEncoder().encode(value)];

function record(kind: number, ...fields: (number | number[])[]): number[] {
  return [kind, ...u32(fields.flat().length), ...fields.flat()];
}

const [READ_SLOT, FINISH_SLOT] = [7, 9];

/** A process with a thread, a queue, a buffer, and the shapes of a download and a clFinish. */
export function opening(
  pid: number,
  { platform = 'Platform', connections = '', rank = '' } = {},
): number[] {
  return [
    record(
      RecordKind.process,
      u32(pid),
      text('app'),
      text('node1'),
      text(rank),
      text(''),
      text('boot'),
      text('0'),
      f64(0, 0),
    ),
    record(RecordKind.thread, u32(1), text('app')),
    record(
      RecordKind.device,
      text('GPU'),
      text(platform),
      text('1.0'),
      u32(4, 8),
      0,
      text(connections),
    ),
    record(RecordKind.queue, u32(0), 0, 0),
    record(RecordKind.buffer, 0, u64(64n), 0, f64(0), u32(0)),
    downloadShape(4096n),
    record(RecordKind.callShape, u16(FINISH_SLOT), 2, text('clFinish')),
  ].flat();
}

/** The shape that `enqueued` names. */
export function downloadShape(address: bigint): number[] {
  const fromDevice = [u32(0), u64(0n, 64n), [1, 0, 0], u32(-1)].flat();
  const toHost = [u32(-1), u64(address, 64n), [0, 1, 0], u32(-1)].flat();
  const kind = [[2, 1, 0], u32(-1), [1], u64(64n)].flat();
  const names = [text('clEnqueueReadBuffer'), text('')].flat();
  return record(
    RecordKind.commandShape,
    u16(READ_SLOT),
    kind,
    names,
    u32(0, 0, 0, 2),
    fromDevice,
    toHost,
  );
}

export function enqueued(start: number, end: number, waits: number[] = []): number[] {
  const list = u32(waits.length, ...waits);
  return record(RecordKind.enqueued, u16(READ_SLOT), u32(1, 0), f64(start, end), u32(0), list);
}

export function returned(command: number, status: number, end: number): number[] {
  return record(RecordKind.returned, u32(command, status), f64(end));
}

/** Of consecutive commands, whose stamps must agree in their high halves. */
export function finished(first: number, seenAt: number, ...stampsOfEach: bigint[][]): number[] {
  const halves = (stamps: bigint[], shift: bigint) =>
    u32(...stamps.map((stamp) => Number(BigInt.asUintN(32, stamp >> shift))), 0);
  const commands = stampsOfEach.flatMap((stamps, at) => [u32(first + at), halves(stamps, 0n)]);
  return record(
    RecordKind.finished,
    u32(0),
    f64(seenAt),
    halves(stampsOfEach[0], 32n),
    ...commands,
  );
}

export function finishCall(start: number, end: number, status = 0): number[] {
  return record(RecordKind.call, u16(FINISH_SLOT), u32(1, 0), f64(start, end), u32(0, 0, status));
}

/** A launch of source code with an int, and the upper half of a buffer of 16 floats. */
export function savedLaunch(command: number): number[] {
  const value = [text('n'), text('int'), [0], u32(4, 3)].flat();
  const half = [text('x'), text('float*'), [2], u32(0), u64(32n, 32n)].flat();
  const range = [u32(1), u64(8n), u32(0, 0)].flat();
  const memories = [u32(1, 0x10f0), u64(64n), text('7-0')].flat();
  const program = [[0], text('code'), text('-DA={1}'), text('/')].flat();
  const head = [[0], u32(0, command), text('')].flat();
  return record(RecordKind.launch, head, program, range, u32(2), value, half, memories);
}
