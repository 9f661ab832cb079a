import type { CommandShape } from '../events.ts';
import {
  COMMAND_TYPES,
  type BufferAccess,
  type NDRange,
  type TraceBuffer,
} from '../../trace/model.ts';
import { entryOf, type RecordReader } from './records.ts';

const HOST_MEMORIES = [null, 'pageable', 'pinned'] as const;

export function readRange(fields: RecordReader): NDRange | null {
  const [global, local, offset] = [0, 1, 2].map(() => fields.list(() => fields.u64()));
  if (global.length === 0) return null;
  return {
    global,
    ...(local.length > 0 && { local }),
    ...(offset.some((value) => value > 0) && { offset }),
  };
}

/** `buffers` are those of the process that wrote the record. */
export function readCommandShape(fields: RecordReader, buffers: TraceBuffer[]): CommandShape {
  const type = entryOf(COMMAND_TYPES, fields.u8());
  const hostMemory = entryOf(HOST_MEMORIES, fields.u8());
  const hasBytes = fields.flag();
  const bytes = fields.u64();
  const call = fields.text();
  const ownName = fields.text();
  const range = readRange(fields);

  const reads: BufferAccess[] = [];
  const writes: BufferAccess[] = [];
  const names = { read: '', written: '' };
  for (let left = fields.u32(); left > 0; left--) {
    const { id, name } = entryOf(buffers, fields.u32());
    const access: BufferAccess = { buffer: id, offset: fields.u64(), bytes: fields.u64() };
    if (fields.flag()) {
      reads.push(access);
      names.read ||= name;
    }
    if (fields.flag()) {
      writes.push(access);
      names.written ||= name;
    }
    if (fields.flag()) access.assumed = true;
  }

  const buffersName = [...new Set([names.read, names.written])].filter(Boolean).join(' → ');
  return {
    type,
    name: ownName || buffersName || (type === 'user' ? 'user event' : type),
    call,
    reads,
    writes,
    ...(hasBytes && { bytes }),
    ...(range && { range }),
    ...(hostMemory && { hostMemory }),
  };
}
