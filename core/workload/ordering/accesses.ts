import type { MemoryRange, MemorySpec, Operation } from '../plan/model.ts';

export interface Access {
  /** A buffer or an image: a sub-buffer counts as a part of its parent. */
  memory: string;
  side: 'device' | 'host';
  start: number;
  end: number;
  writes: boolean;
}

/** The bytes that an operation touches, reads first. */
export function accessesOf(operation: Operation, memories: Map<string, MemorySpec>): Access[] {
  function touch(range: MemoryRange, side: Access['side'], writes: boolean): Access {
    const spec = memories.get(range.memory);
    const [memory, base] =
      spec?.kind === 'sub-buffer' ? [spec.parent, spec.offset] : [range.memory, 0];
    const start = base + range.offset;
    return { memory, side, start, end: start + range.bytes, writes };
  }

  switch (operation.type) {
    case 'kernel':
      return [
        ...operation.reads.map((range) => touch(range, 'device', false)),
        ...operation.writes.map((range) => touch(range, 'device', true)),
      ];
    case 'write':
      return [
        touch(operation.host ?? operation.range, 'host', false),
        touch(operation.range, 'device', true),
      ];
    case 'read':
      return [
        touch(operation.range, 'device', false),
        touch(operation.host ?? operation.range, 'host', true),
      ];
    case 'copy':
      return [touch(operation.from, 'device', false), touch(operation.to, 'device', true)];
    case 'fill':
      return [touch(operation.range, 'device', true)];
    case 'map':
    case 'unmap':
      // Both change what the host may touch, which also keeps an unmap behind its map.
      return [
        touch(operation.range, 'device', operation.access !== 'read'),
        touch(operation.range, 'host', true),
      ];
    case 'marker':
    case 'barrier':
    case 'user':
      return [];
  }
}
