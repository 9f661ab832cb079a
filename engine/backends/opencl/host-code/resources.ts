import type { KernelOperation, MemorySpec, SamplerSpec } from '#core/workload/plan/model.ts';
import type { ProgramInfo } from '#core/workload/program/model.ts';
import { localSizeOf } from '#core/workload/program/range-rules.ts';

/** Text that is safe inside a `//` comment. */
export function commentText(text: string): string {
  return text.replace(/[\p{Cc}\\?]/gu, '_');
}

/** The objects that the reader must supply, each as a field of one struct. */
export class Resources {
  readonly fields: string[] = [];
  private readonly names = new Map<string, string>();
  private readonly taken = new Set<string>();
  private readonly memories: Map<string, MemorySpec>;

  constructor(
    memories: MemorySpec[],
    private readonly programs: ProgramInfo[],
    private readonly pinned: boolean,
  ) {
    this.memories = new Map(memories.map((memory) => [memory.name, memory]));
  }

  /** The suffix keeps a name such as `float` from being a keyword. */
  private field(type: string, owner: string, suffix: string, comment: string): string {
    const key = `${suffix} ${comment} ${owner}`;
    let name = this.names.get(key);
    if (name === undefined) {
      const stem = `${owner.replace(/\W/g, '_').replace(/^[\d_]/, 'x$&')}_${suffix}`;
      name = stem;
      for (let copy = 2; this.taken.has(name); copy++) name = `${stem}${copy}`;
      this.names.set(key, name);
      this.taken.add(name);
      this.fields.push(`${type}${name}; // ${commentText(comment)}`);
    }
    return `r->${name}`;
  }

  specOf(memory: string): MemorySpec {
    const spec = this.memories.get(memory);
    if (!spec) throw new Error(`The plan uses "${memory}", which the workload lacks.`);
    return spec;
  }

  memory(name: string): string {
    const spec = this.specOf(name);
    const place =
      spec.kind === 'sub-buffer' ? `, a sub-buffer of ${spec.parent} from byte ${spec.offset}` : '';
    const kind = spec.kind === 'image' ? `${spec.type}, ${spec.size.join(' by ')}, ` : '';
    return this.field('cl_mem ', name, 'device', `${kind}${spec.bytes} bytes${place}`);
  }

  host(name: string, offset: number): string {
    const spec = this.specOf(name);
    if (spec.kind === 'sub-buffer') return this.host(spec.parent, spec.offset + offset);
    const isPinned = this.pinned || (spec.kind === 'buffer' && spec.host === 'pinned');
    const comment = `${spec.bytes} bytes from ${isPinned ? 'allocate_pinned' : 'malloc'}`;
    const pointer = this.field('char *', name, 'host', comment);
    return offset === 0 ? pointer : `${pointer} + ${offset}`;
  }

  kernel({ program, kernel }: KernelOperation): string {
    return this.field('cl_kernel ', kernel, 'kernel', `of the program ${program}`);
  }

  /** A kernel that requires a local size must be given it, even where the step names none. */
  localSize({ program, kernel, range }: KernelOperation): number[] | undefined {
    const { kernels } = this.programs.find(({ name }) => name === program) ?? {};
    const limits = kernels?.find(({ name }) => name === kernel)?.limits;
    return limits ? localSizeOf(range, limits) : range.local;
  }

  sampler({ normalized, addressing, filter }: SamplerSpec): string {
    const coordinates = normalized ? 'normalized' : 'pixel';
    return this.field(
      'cl_sampler ',
      filter,
      'sampler',
      `${coordinates} coordinates, ${addressing}`,
    );
  }

  deviceQueue(): string {
    return this.field('cl_command_queue ', 'device', 'queue', 'made with CL_QUEUE_ON_DEVICE');
  }
}
