import type { KernelOperation, MemorySpec, SamplerSpec } from '#core/workload/plan/model.ts';
import type { ProgramInfo } from '#core/workload/program/model.ts';
import { localSizeOf } from '#core/workload/program/range-rules.ts';
import { HostFields } from '../../shared/host-fields.ts';

export class Resources extends HostFields {
  constructor(
    memories: MemorySpec[],
    private readonly programs: ProgramInfo[],
    pinned: boolean,
  ) {
    super(memories, pinned, 'allocate_pinned');
  }

  memory(name: string): string {
    const spec = this.specOf(name);
    const place =
      spec.kind === 'sub-buffer' ? `, a sub-buffer of ${spec.parent} from byte ${spec.offset}` : '';
    const kind = spec.kind === 'image' ? `${spec.type}, ${spec.size.join(' by ')}, ` : '';
    return this.field('cl_mem ', name, 'device', `${kind}${spec.bytes} bytes${place}`);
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
