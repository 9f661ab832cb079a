/** The buffers and images of a range's workload, and the host's buffers that its transfers use. */
import type { SavedAccess, SavedCommand, SavedRange } from '../../capture/recorder/captured.ts';
import { builtinLayout } from '../program/layout.ts';
import { unusedName } from '../program/names.ts';
import { elementOf, isName, wholeFile, writtenImage, type DataFile } from './written.ts';

/** Programs' arrays mostly start at least this well aligned, and every element's size divides it. */
const HOST_ALIGNMENT = 256;

export type Extent = Pick<SavedAccess, 'memory' | 'offset' | 'bytes'>;

interface Named {
  name: string;
  /** What it shares with other memories that are passed as the same argument. */
  family: string;
  type: string;
  /** Null for a struct, and for an image: they are only used whole. */
  elementBytes: number | null;
}

/** From the first byte of these accesses to the last. */
export function extentOf(accesses: SavedAccess[]): Extent {
  const offset = Math.min(...accesses.map((each) => each.offset));
  const end = Math.max(...accesses.map((each) => each.offset + each.bytes));
  return { memory: accesses[0].memory, offset, bytes: end - offset };
}

export class RangeMemories {
  readonly buffers: Record<string, object> = {};
  readonly images: Record<string, object> = {};
  readonly data: DataFile[] = [];
  private readonly named = new Map<number, Named>();
  private readonly taken: Set<string>;
  private readonly onHost = new Map<string, { name: string; file: DataFile }>();

  constructor(
    private readonly saved: SavedRange,
    private readonly stem: string,
    parameters: string[],
  ) {
    this.taken = new Set([...parameters, '__proto__']);
    const users = new Map<number, SavedCommand[]>();
    for (const command of saved.commands) {
      for (const memory of new Set(command.accesses.map((each) => each.memory)))
        (users.get(memory) ?? users.set(memory, []).get(memory))?.push(command);
    }
    for (const [key, commands] of users) this.declare(key, commands);
  }

  isImage(memory: number): boolean {
    return Boolean(this.saved.memories.get(memory)?.image);
  }

  bytesOf(memory: number): number {
    return this.saved.memories.get(memory)?.bytes ?? 0;
  }

  get(memory: number): Named {
    const named = this.named.get(memory);
    if (!named) throw new Error('A launch has an argument that it does not access.');
    return named;
  }

  /** An image stands for any part of it. */
  slice({ memory, offset, bytes }: Extent): string {
    const { name, elementBytes } = this.get(memory);
    if (elementBytes === null || bytes === this.bytesOf(memory)) return name;
    return `${name}[${offset / elementBytes}:${(offset + bytes) / elementBytes}]`;
  }

  /** Room on the host for one transfer. It holds what an upload took, or expects what a download gave. */
  hostEnd(
    { memory, bytes }: Extent,
    { file, isPinned }: { file: string; isPinned: boolean },
    isUpload: boolean,
  ): string {
    const { family, type: own } = this.get(memory);
    const type = builtinLayout(own) ? own : 'uchar';
    const each = builtinLayout(type)?.bytes ?? 1;
    const wanted = `${family}_${isUpload ? 'uploads' : 'downloads'}`;
    const key = [wanted, type, isPinned].join();
    let host = this.onHost.get(key);
    if (!host) {
      const name = this.takeName(wanted);
      host = { name, file: { name: `${this.stem}.${name}.raw`, bytes: 0, pieces: [] } };
      this.onHost.set(key, host);
      this.data.push(host.file);
    }
    const offset = Math.ceil(host.file.bytes / HOST_ALIGNMENT) * HOST_ALIGNMENT;
    host.file.pieces.push({ file, offset });
    host.file.bytes = offset + bytes;
    this.buffers[host.name] = {
      type,
      count: host.file.bytes / each,
      host: isPinned ? 'pinned' : 'pageable',
      [isUpload ? 'contents' : 'expect']: { file: host.file.name },
    };
    return `${host.name}[${offset / each}:${(offset + bytes) / each}]`;
  }

  /** Files are named after it, and some file systems ignore case. */
  private takeName(wanted: string): string {
    const name = unusedName(wanted, (each) => this.taken.has(each.toLowerCase()));
    this.taken.add(name.toLowerCase());
    return name;
  }

  private declare(key: number, commands: SavedCommand[]): void {
    const memory = this.saved.memories.get(key);
    if (!memory) return;
    const uses = commands.flatMap(({ launch }) =>
      (launch?.args ?? []).flatMap((argument) =>
        launch && argument.kind === 'memory' && argument.memory === key
          ? [{ argument, program: this.saved.programs[launch.program] }]
          : [],
      ),
    );
    const use = uses.at(0);
    const family =
      use && isName(use.argument.name) ? use.argument.name : memory.image ? 'image' : 'buffer';
    const name = this.takeName(family);
    const fileOf = (suffix: string, file: string) => {
      this.data.push(wholeFile(`${this.stem}.${name}${suffix}.raw`, memory, file));
      return { file: `${this.stem}.${name}${suffix}.raw` };
    };
    const files = {
      ...(memory.file && { contents: fileOf('', memory.file) }),
      ...(memory.lastFile && { expect: fileOf('.last', memory.lastFile) }),
    };
    if (memory.image) {
      this.images[name] = { ...writtenImage(memory.image), ...files };
      return void this.named.set(key, { name, family, type: 'uchar', elementBytes: null });
    }
    const edges = commands.flatMap(({ accesses }) =>
      accesses.flatMap((each) => (each.memory === key ? [each.offset, each.bytes] : [])),
    );
    const { name: type, bytes: elementBytes } = use
      ? elementOf(use.program, use.argument, memory.bytes, edges)
      : { name: 'uchar', bytes: 1 };
    const size = elementBytes ? { count: memory.bytes / elementBytes } : { bytes: memory.bytes };
    this.buffers[name] = { type, ...size, ...files };
    this.named.set(key, { name, family, type, elementBytes });
  }
}
