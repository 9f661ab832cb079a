import type { CommandShape } from '../events.ts';
import {
  COMMAND_TYPES,
  NONE,
  type BufferAccess,
  type NDRange,
  type TraceBuffer,
} from '../../trace/model.ts';
import type { Kernels } from './kernels.ts';
import { entryOf, type RecordReader } from './records.ts';

const HOST_MEMORIES = [null, 'pageable', 'pinned'] as const;
const MAP_ACCESSES = [null, 'read', 'write'] as const;

export function readRange(fields: RecordReader): NDRange | null {
  const [global, local, offset] = [0, 1, 2].map(() => fields.list(() => fields.u64()));
  if (global.length === 0) return null;
  return {
    global,
    ...(local.length > 0 && { local }),
    ...(offset.some((value) => value > 0) && { offset }),
  };
}

/** `bufferOf` takes the process's own number for a buffer, and gives null for one to leave out. */
export function readCommandShape(
  fields: RecordReader,
  kernels: Kernels,
  bufferOf: (number: number) => TraceBuffer | null,
  passedAs: (buffer: TraceBuffer, argument: string) => void,
): CommandShape {
  const type = entryOf(COMMAND_TYPES, fields.u8());
  const hostMemory = entryOf(HOST_MEMORIES, fields.u8());
  const mapAccess = entryOf(MAP_ACCESSES, fields.u8());
  const kernelNumber = fields.i32();
  const kernel = kernelNumber === NONE ? null : kernels.get(kernelNumber);
  const hasBytes = fields.flag();
  const bytes = fields.u64();
  const call = fields.text();
  const ownName = fields.text();
  const range = readRange(fields);

  const reads: BufferAccess[] = [];
  const writes: BufferAccess[] = [];
  const first: { read?: number; written?: number } = {};
  let qualifiersUnknown = false;
  for (let left = fields.u32(); left > 0; left--) {
    const buffer = bufferOf(fields.u32());
    const place = { offset: fields.u64(), bytes: fields.u64() };
    const [mayRead, mayWrite, assumed] = [fields.flag(), fields.flag(), fields.flag()];
    const argument = fields.i32();
    if (!buffer) continue;
    const access: BufferAccess = { buffer: buffer.id, ...place, ...(assumed && { assumed }) };
    const isWritten = mayWrite && !kernel?.onlyReads[argument];
    const argumentName = kernel?.argumentNames[argument];
    // A pool is not named after one of its sub-buffers.
    if (argumentName && place.bytes === buffer.bytes) passedAs(buffer, argumentName);
    const id = buffer.host ? undefined : buffer.id;
    if (mayRead || !isWritten) {
      reads.push(access);
      first.read ??= id;
    }
    if (isWritten) {
      writes.push(access);
      first.written ??= id;
    }
    qualifiersUnknown ||= mayRead && isWritten && kernel?.hasQualifiers === false;
  }

  const namedAfter = [...new Set([first.read, first.written])].filter((id) => id !== undefined);
  return {
    type,
    name: ownName || (type === 'user' ? 'user event' : type),
    ...(!ownName && namedAfter.length > 0 && { namedAfter }),
    call,
    reads,
    writes,
    ...(hasBytes && { bytes }),
    ...(range && { range }),
    ...(hostMemory && { hostMemory }),
    ...(mapAccess && { mapAccess }),
    ...(qualifiersUnknown && { qualifiersUnknown }),
  };
}
