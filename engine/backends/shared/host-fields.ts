/** What the host code of both APIs has in common. */
import { formatCount } from '#core/base/units.ts';
import type { MemorySpec, Plan } from '#core/workload/plan/model.ts';
import { unusedName } from '#core/workload/program/names.ts';

/** Loops come unrolled, and nobody pastes more than this. */
export const MAX_COMMANDS = 2000;

export function leftOut({ commands: { length } }: Plan): string[] {
  const text = `The other ${formatCount(length - MAX_COMMANDS)} commands are left out: write the pattern above as a loop.`;
  return length > MAX_COMMANDS ? [`#error "${text}"`] : [];
}

/** Text that is safe inside a `//` comment. */
export function commentText(text: string): string {
  return text.replace(/[\p{Cc}\\?]/gu, '_');
}

export function indented(lines: string[]): string {
  return lines.map((line) => `  ${line}`).join('\n');
}

export function connectionsNote(hardwareQueues: number | undefined): string {
  if (hardwareQueues === undefined) return '';
  return `// Measured with CUDA_DEVICE_MAX_CONNECTIONS=${hardwareQueues} in the environment. Set it before the first
// call of the driver: without it, NVIDIA's driver runs at most 8 queues at a time.
`;
}

/** The objects that the reader must supply, each as a field of one struct. */
export class HostFields {
  private readonly fields: string[] = [];
  private readonly names = new Map<string, string>();
  private readonly taken = new Set<string>();
  private readonly memories: Map<string, MemorySpec>;

  constructor(
    memories: MemorySpec[],
    private readonly pinned: boolean,
    private readonly pinningFunction: string,
  ) {
    this.memories = new Map(memories.map((memory) => [memory.name, memory]));
  }

  /** The suffix keeps a name such as `float` from being a keyword. */
  field(type: string, owner: string, suffix: string, comment: string): string {
    const key = `${suffix} ${comment} ${owner}`;
    let name = this.names.get(key);
    if (name === undefined) {
      const stem = `${owner.replace(/\W/g, '_').replace(/^[\d_]/, 'x$&')}_${suffix}`;
      name = unusedName(stem, (each) => this.taken.has(each));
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

  host(name: string, offset: number): string {
    const spec = this.specOf(name);
    if (spec.kind === 'sub-buffer') return this.host(spec.parent, spec.offset + offset);
    const isPinned = this.pinned || (spec.kind === 'buffer' && spec.host === 'pinned');
    const comment = `${spec.bytes} bytes from ${isPinned ? this.pinningFunction : 'malloc'}`;
    const pointer = this.field('char *', name, 'host', comment);
    return offset === 0 ? pointer : `${pointer} + ${offset}`;
  }

  declaration(): string {
    return `struct resources {\n${indented(this.fields.length > 0 ? this.fields : ['char none;'])}\n};`;
  }
}
