/** The step that stands for one saved command. */
import { inputError } from '../../base/errors.ts';
import type { SavedCommand, SavedRange } from '../../capture/recorder/captured.ts';
import { ReadOnlyFinder } from '../../capture/recorder/source/read-only.ts';
import { fillColourOf } from '../file/operations.ts';
import { builtinLayout } from '../program/layout.ts';
import { asWritten } from '../program/names.ts';
import { decodeValue } from '../program/values.ts';
import { extentOf, type RangeMemories } from './range-memories.ts';
import { hexOf, sourceOutlineOf, writtenArguments, writtenBytes, writtenImage } from './written.ts';

/** `name` is what the step is called unless it is given another. */
export interface CommandAsStep {
  name: string;
  fields: Record<string, unknown>;
}

const DIFFERENCES = {
  widened:
    'Transfers of a rectangle or of a part of an image move all the bytes around it, and take longer for that.',
  mapped:
    'Maps are replayed as downloads and their unmaps as uploads, which copy even where a map does not.',
  migrated: 'Migrations are left out.',
};

function shortestPattern(start: Uint8Array): Uint8Array {
  let length = 1;
  while (start.some((byte, at) => byte !== start[at % length])) length *= 2;
  return start.subarray(0, length);
}

export class RangeSteps {
  readonly differences = new Set<string>();
  private readonly finders: (ReadOnlyFinder | null)[];

  constructor(
    private readonly saved: SavedRange,
    private readonly memories: RangeMemories,
    /** Empty where there is only one program. */
    private readonly programNames: string[],
    /** The bytes of the recorder's file of a fill. */
    private readonly readFile: (name: string) => Uint8Array,
  ) {
    this.finders = saved.programs.map((program) => {
      const outline = /c\+\+/i.test(program.options) ? null : sourceOutlineOf(program);
      return outline && new ReadOnlyFinder(outline);
    });
  }

  /** Null for a command that moves and changes nothing. An error's message is a clause. */
  of(command: SavedCommand): CommandAsStep | null {
    const { type, launch, accesses, name } = command;
    if (launch) return this.launch(command, launch);
    if (type === 'migrate') this.differences.add(DIFFERENCES.migrated);
    if (type === 'marker' || type === 'barrier' || type === 'migrate') return null;
    if (type === 'map' || type === 'unmap') {
      if (!command.file) return null;
      this.differences.add(DIFFERENCES.mapped);
      return this.transfer({ ...command, isPinned: true }, type === 'unmap');
    }
    if (accesses.length > 0 && command.file && (type === 'write' || type === 'read'))
      return this.transfer(command, type === 'write');
    if (type === 'copy') return this.copy(command);
    if (type === 'fill') return this.fill(command);
    throw inputError(`a workload cannot express its ${name || type}`);
  }

  private launch(
    { name, accesses }: SavedCommand,
    { range, program, args }: NonNullable<SavedCommand['launch']>,
  ): CommandAsStep {
    const { memories } = this;
    const kernel = asWritten(name);
    const written = accesses.filter(
      ({ writes, argument }) =>
        writes && !this.finders[program]?.onlyLoads(kernel, argument, args.length),
    );
    const fields = {
      kernel,
      ...(this.programNames.length > 0 && { program: this.programNames[program] }),
      ...range,
      args: writtenArguments(this.saved.programs[program], args, (each) => memories.slice(each)),
      ...(written.length < accesses.length && {
        writes: [...new Set(written.map((each) => memories.slice(each)))],
      }),
    };
    return { name: kernel, fields };
  }

  private transfer(command: SavedCommand, isUpload: boolean): CommandAsStep {
    const { memories } = this;
    const accesses = command.accesses.filter(({ writes }) => writes === isUpload);
    const { memory } = accesses[0];
    const extent = memories.isImage(memory)
      ? { memory, offset: 0, bytes: memories.bytesOf(memory) }
      : extentOf(accesses);
    const moved = accesses.reduce((sum, each) => sum + (each.assumed ? 0 : each.bytes), 0);
    if (moved < extent.bytes) this.differences.add(DIFFERENCES.widened);
    const [device, host] = [memories.slice(extent), memories.hostEnd(extent, command, isUpload)];
    const fields = isUpload ? { write: device, from: host } : { read: device, into: host };
    return { name: memories.get(memory).name, fields };
  }

  private isPlain({ accesses }: SavedCommand, count: number): boolean {
    const { memories } = this;
    return (
      accesses.length === count &&
      accesses.every(
        ({ memory, bytes, assumed }) =>
          !assumed && (!memories.isImage(memory) || bytes === memories.bytesOf(memory)),
      )
    );
  }

  private copy(command: SavedCommand): CommandAsStep {
    if (!this.isPlain(command, 2))
      throw inputError(
        'a workload cannot express its copy of a rectangle or of a part of an image',
      );
    const ends = command.accesses.toSorted((a, b) => Number(a.writes) - Number(b.writes));
    const [copy, to] = ends.map((each) => this.memories.slice(each));
    const name = ends.map(({ memory }) => this.memories.get(memory).name).join(' → ');
    return { name, fields: { copy, to } };
  }

  private fill(command: SavedCommand): CommandAsStep {
    if (!this.isPlain(command, 1))
      throw inputError('a workload cannot express its fill of a part of an image');
    const [access] = command.accesses;
    const { name, type } = this.memories.get(access.memory);
    const fill = this.memories.slice(access);
    const image = this.saved.memories.get(access.memory)?.image;
    if (image) {
      const value = decodeValue(fillColourOf(writtenImage(image).channelType), command.fillColour);
      return { name, fields: { fill, value } };
    }
    const start = this.readFile(command.file);
    const [pattern, layout] = [shortestPattern(start), builtinLayout(type)];
    const value =
      layout && pattern.length <= layout.bytes
        ? writtenBytes(layout, start.subarray(0, layout.bytes))
        : { hex: hexOf(pattern) };
    return { name, fields: { fill, value } };
  }
}
