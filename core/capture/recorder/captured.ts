/** What one process saved to be run again, as native/opencl/recorder/capture/ describes it. */
import { COMMAND_TYPES, type CommandType, type NDRange } from '../../trace/model.ts';
import {
  readArguments,
  readFileName,
  readLaunch,
  readMemory,
  readProgram,
  type Launch,
  type LaunchArgument,
  type LaunchMemory,
  type LaunchProgram,
} from './launch.ts';
import { DamagedRecord, entryOf, type RecordReader } from './records.ts';
import { readRange } from './shapes.ts';

const PARTS = ['launch', 'program', 'memory', 'command', 'last-contents', 'end'] as const;

export type SavedLaunch =
  | { problem: string }
  /** Its files are whole once its command has finished. */
  | { launch: Launch; isWhole: boolean };

export interface SavedMemory extends LaunchMemory {
  /** What the device left in it, where the host did not download that. */
  lastFile?: string;
}

export interface SavedAccess {
  /** A key of the range's `memories`. */
  memory: number;
  offset: number;
  bytes: number;
  reads: boolean;
  writes: boolean;
  /** The command may touch less. */
  assumed: boolean;
  /** NONE unless a kernel's argument makes it. */
  argument: number;
}

export interface SavedCommand {
  type: CommandType;
  isPinned: boolean;
  /** Of a kernel, or of a command of the type `other`. */
  name: string;
  /** What it moved, from its first byte to its last; for a fill, the first bytes that it wrote. */
  file: string;
  /** Empty unless it fills an image. */
  fillColour: Uint8Array;
  accesses: SavedAccess[];
  launch: { range: NDRange; program: number; args: LaunchArgument[] } | null;
}

export interface SavedRange {
  programs: LaunchProgram[];
  memories: Map<number, SavedMemory>;
  commands: SavedCommand[];
  /** Null until it has ended. A problem is that of the command after the first `count`. */
  end: { count: number; problem: string } | null;
}

export class Captured {
  /** By their places in the request. */
  readonly launches = new Map<number, SavedLaunch>();
  readonly range: SavedRange = { programs: [], memories: new Map(), commands: [], end: null };
  private readonly unfinished = new Map<number, { isWhole: boolean }>();

  read(fields: RecordReader): void {
    const { range } = this;
    switch (entryOf(PARTS, fields.u8())) {
      case 'launch':
        return this.readLaunch(fields);
      case 'program':
        return void range.programs.push(readProgram(fields));
      case 'memory':
        return void range.memories.set(fields.u32(), readMemory(fields));
      case 'command':
        return void range.commands.push(this.readCommand(fields));
      case 'last-contents':
        this.memory(fields.u32()).lastFile = readFileName(fields);
        return;
      case 'end':
        range.end = { count: fields.u64(), problem: fields.text() };
    }
  }

  /** `command` is in the process's own numbering. */
  noteFinished(command: number, status: number): void {
    const saved = this.unfinished.size > 0 && this.unfinished.get(command);
    if (saved) saved.isWhole = status === 0;
  }

  private memory(key: number): SavedMemory {
    const memory = this.range.memories.get(key);
    if (!memory) throw new DamagedRecord();
    return memory;
  }

  private readLaunch(fields: RecordReader): void {
    const [index, command, problem] = [fields.u32(), fields.u32(), fields.text()];
    if (problem) return void this.launches.set(index, { problem });
    const saved = { launch: readLaunch(fields), isWhole: false };
    this.launches.set(index, saved);
    this.unfinished.set(command, saved);
  }

  private readCommand(fields: RecordReader): SavedCommand {
    const command = {
      type: entryOf(COMMAND_TYPES, fields.u8()),
      isPinned: fields.flag(),
      name: fields.text(),
      file: readFileName(fields),
      fillColour: Uint8Array.from(fields.bytes()),
      accesses: fields.list(() => ({
        memory: fields.u32(),
        offset: fields.u64(),
        bytes: fields.u64(),
        reads: fields.flag(),
        writes: fields.flag(),
        assumed: fields.flag(),
        argument: fields.i32(),
      })),
    };
    for (const { memory } of command.accesses) this.memory(memory);
    if (!fields.flag()) return { ...command, launch: null };
    const [range, program, args] = [readRange(fields), fields.u32(), readArguments(fields)];
    if (!range || program >= this.range.programs.length) throw new DamagedRecord();
    for (const each of args) if (each.kind === 'memory') this.memory(each.memory);
    return { ...command, launch: { range, program, args } };
  }
}
