/** What CUPTI tells of the device's side: kernels, copies and fills. */
import type { CommandShape } from '../../events.ts';
import { DamagedRecord, entryOf, type RecordReader } from '../records.ts';

export type WorkShape = Omit<CommandShape, 'call'>;

export interface Work {
  shape: WorkShape;
  correlation: number;
  context: number;
  stream: number;
  /** On the host's clock. Both 0 for work that had not finished. */
  start: number;
  end: number;
  seenAt: number;
}

const KINDS = ['kernel', 'copy', 'fill'] as const;
const UPLOAD = { type: 'write', name: 'host → device' } as const;
const DOWNLOAD = { type: 'read', name: 'device → host' } as const;
/** By `CUpti_ActivityMemcpyKind`. */
const COPIES: Record<number, Pick<WorkShape, 'type' | 'name'> | undefined> = {
  1: UPLOAD,
  2: DOWNLOAD,
  3: UPLOAD,
  4: DOWNLOAD,
  9: { type: 'copy', name: 'host → host' },
  10: { type: 'copy', name: 'device → peer' },
};
/** By `CUpti_ActivityMemoryKind`. */
const HOST_MEMORIES = [undefined, 'pageable', 'pinned'] as const;
const FIELD_BYTES = { kernel: 28, copy: 11, fill: 11 };
const REMEMBERED_SHAPES = 65_536;

function readLaunch(fields: RecordReader, names: string[]): WorkShape {
  const name = entryOf(names, fields.u32());
  const axes = [0, 1, 2].map(() => ({ grid: fields.i32(), block: fields.i32() }));
  if (axes.some(({ grid, block }) => grid < 1 || block < 1)) throw new DamagedRecord();
  while (axes.length > 1 && axes.slice(-1).every(({ grid, block }) => grid * block === 1))
    axes.pop();
  const global = axes.map(({ grid, block }) => grid * block);
  return { type: 'kernel', name, range: { global, local: axes.map(({ block }) => block) } };
}

function readTransfer(fields: RecordReader, kind: 'copy' | 'fill'): WorkShape {
  const [bytes, route, from, to] = [fields.u64(), fields.u8(), fields.u8(), fields.u8()];
  if (kind === 'fill') return { type: 'fill', name: 'fill', bytes };
  const copy = COPIES[route] ?? { type: 'copy', name: 'device → device' };
  const hostMemory = copy.type !== 'copy' && HOST_MEMORIES.at(copy === UPLOAD ? from : to);
  return { ...copy, bytes, ...(hostMemory && { hostMemory }) };
}

export class WorkReader {
  readonly kernelNames: string[] = [];
  /** Work that is alike shares one object. */
  private readonly shapes = new Map<string, WorkShape>();

  read(fields: RecordReader, seenAt: number): Work {
    const kind = entryOf(KINDS, fields.u8());
    const [correlation, context, stream] = [fields.u32(), fields.u32(), fields.u32()];
    const [start, end] = [fields.u64(), fields.u64()];
    return {
      shape: this.readShape(fields, kind),
      correlation,
      context,
      stream,
      start,
      end,
      seenAt,
    };
  }

  private readShape(fields: RecordReader, kind: (typeof KINDS)[number]): WorkShape {
    const key = kind + String.fromCharCode(...fields.rest().subarray(0, FIELD_BYTES[kind]));
    const known = this.shapes.get(key);
    if (known) {
      fields.skip(FIELD_BYTES[kind]);
      return known;
    }
    const shape =
      kind === 'kernel' ? readLaunch(fields, this.kernelNames) : readTransfer(fields, kind);
    if (this.shapes.size === REMEMBERED_SHAPES) this.shapes.clear();
    this.shapes.set(key, shape);
    return shape;
  }
}
