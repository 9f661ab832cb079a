import type {
  ArgumentValue,
  KernelOperation,
  MemoryRange,
  Operation,
} from '#core/workload/plan/model.ts';
import { fillPattern } from '#core/workload/plan/fill-pattern.ts';
import { imageRegion } from '#core/workload/plan/images.ts';
import type { TypeLayout } from '#core/workload/program/model.ts';
import { decodeValue, encodeValue } from '#core/workload/program/values.ts';
import type { Resources } from './resources.ts';

const MAP_FLAGS = {
  read: 'CL_MAP_READ',
  write: 'CL_MAP_WRITE',
  'read-write': 'CL_MAP_READ | CL_MAP_WRITE',
};

function sizes(values: number[] | undefined): string {
  return values ? `(size_t[]){${values.join(', ')}}` : 'NULL';
}

/** A pointer to the value: a readable number where C can spell it exactly, or else its bytes. */
function pointerTo(bytes: Uint8Array, layout: TypeLayout | null): string {
  const decoded = layout && decodeValue(layout, bytes);
  const spelt = layout?.kind === 'vector' && layout.scalar !== 'half' && Number.isFinite(decoded);
  if (spelt && !Object.is(decoded, -0)) {
    const text = Number(decoded).toString();
    return `&(cl_${layout.scalar}){${/^-?\d{19,}$/.test(text) ? `${text}.0` : text}}`;
  }
  return `(unsigned char[]){${bytes.join(', ')}}`;
}

/** Turns operations into statements, in order, since it remembers arguments and mappings. */
export class EnqueueWriter {
  mapCount = 0;
  private readonly argumentsSet = new Map<string, string>();
  private readonly openMaps = new Map<string, number[]>();

  constructor(private readonly resources: Resources) {}

  /** `events` is the last three arguments of every enqueue: the wait list, and the event made. */
  statements(
    operation: Exclude<Operation, { type: 'user' }>,
    queue: string,
    events: string,
  ): string[] {
    const { resources } = this;
    const enqueue = (call: string, ...middle: (string | number)[]): string =>
      `CHECK(clEnqueue${call}(${[queue, ...middle, events].join(', ')}));`;
    const memory = ({ memory }: MemoryRange): string => resources.memory(memory);

    switch (operation.type) {
      case 'kernel': {
        const { offset, global } = operation.range;
        const range = [offset, global, resources.localSize(operation)].map(sizes);
        return [
          ...this.setArguments(operation),
          enqueue('NDRangeKernel', resources.kernel(operation), global.length, ...range),
        ];
      }
      case 'write':
      case 'read': {
        const { range } = operation;
        const verb = operation.type === 'write' ? 'Write' : 'Read';
        const image = this.originAndRegion(range);
        const place = image ? [...image, 0, 0] : [range.offset, range.bytes];
        const end = operation.host ?? range;
        const host = resources.host(end.memory, end.offset);
        return [
          enqueue(verb + (image ? 'Image' : 'Buffer'), memory(range), 'CL_FALSE', ...place, host),
        ];
      }
      case 'copy': {
        const { from, to } = operation;
        const [source, target] = [this.originAndRegion(from), this.originAndRegion(to)];
        const copy = (call: string, ...place: (string | number)[]) => [
          enqueue(call, memory(from), memory(to), ...place),
        ];
        if (source && target) return copy('CopyImage', source[0], ...target);
        if (source) return copy('CopyImageToBuffer', ...source, to.offset);
        if (target) return copy('CopyBufferToImage', from.offset, ...target);
        return copy('CopyBuffer', from.offset, to.offset, from.bytes);
      }
      case 'fill': {
        const { range, layout } = operation;
        const bytes = fillPattern(operation, resources.specOf(range.memory));
        const image = this.originAndRegion(range);
        const pattern = pointerTo(bytes, image || bytes.length !== layout.bytes ? null : layout);
        return image
          ? [enqueue('FillImage', memory(range), pattern, ...image)]
          : [
              enqueue(
                'FillBuffer',
                memory(range),
                pattern,
                bytes.length,
                range.offset,
                range.bytes,
              ),
            ];
      }
      case 'map': {
        const { range, access } = operation;
        const image = this.originAndRegion(range);
        const place = image
          ? [...image, '&(size_t){0}', '&(size_t){0}']
          : [range.offset, range.bytes];
        const parameters = [queue, memory(range), 'CL_FALSE', MAP_FLAGS[access], ...place, events];
        this.mapsOf(range).push(this.mapCount);
        return [
          `mapped[${this.mapCount++}] = clEnqueueMap${image ? 'Image' : 'Buffer'}(${parameters.join(', ')}, &status);`,
          'CHECK(status);',
        ];
      }
      case 'unmap': {
        const pointer = `mapped[${this.mapsOf(operation.range).pop()}]`;
        return [enqueue('UnmapMemObject', memory(operation.range), pointer)];
      }
      case 'marker':
        return [enqueue('MarkerWithWaitList')];
      case 'barrier':
        return [enqueue('BarrierWithWaitList')];
    }
  }

  private mapsOf({ memory, offset, bytes }: MemoryRange): number[] {
    const key = [offset, bytes, memory].join();
    const maps = this.openMaps.get(key) ?? [];
    this.openMaps.set(key, maps);
    return maps;
  }

  /** Null for a buffer. */
  private originAndRegion(range: MemoryRange): [origin: string, region: string] | null {
    const spec = this.resources.specOf(range.memory);
    if (spec.kind !== 'image') return null;
    const { origin, region } = imageRegion(spec, range);
    return [sizes(origin), sizes(region)];
  }

  private setArguments(operation: KernelOperation): string[] {
    const kernel = this.resources.kernel(operation);
    return operation.args.flatMap((argument, index) => {
      const slot = `${kernel}, ${index}`;
      const value = this.sizeAndPointer(argument);
      if (this.argumentsSet.get(slot) === value) return [];
      this.argumentsSet.set(slot, value);
      return `CHECK(clSetKernelArg(${slot}, ${value}));`;
    });
  }

  private sizeAndPointer(argument: ArgumentValue): string {
    switch (argument.kind) {
      case 'value':
        return `${argument.layout.bytes}, ${pointerTo(encodeValue(argument.layout, argument.value), argument.layout)}`;
      case 'memory':
        return `sizeof(cl_mem), &${this.resources.memory(argument.memory)}`;
      case 'local':
        return `${argument.bytes}, NULL`;
      case 'sampler':
        return `sizeof(cl_sampler), &${this.resources.sampler(argument.sampler)}`;
      case 'queue':
        return `sizeof(cl_command_queue), &${this.resources.deviceQueue()}`;
    }
  }
}
