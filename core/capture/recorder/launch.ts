/** One launch, as native/opencl/recorder/capture/launch-facts.cc describes it. */
import type { NDRange } from '../../trace/model.ts';
import { DamagedRecord, entryOf, type RecordReader } from './records.ts';
import { readRange } from './shapes.ts';

const CL_MEM_OBJECT_BUFFER = 0x10f0;
const CL_ADDRESS_NONE = 0x1130;
const CL_FILTER_NEAREST = 0x1140;
const CODE_KINDS = ['source', 'spirv', 'binary'] as const;
const ARGUMENT_KINDS = ['value', 'local', 'memory', 'sampler', 'null'] as const;
const ADDRESSINGS = ['none', 'clamp-to-edge', 'clamp', 'repeat', 'mirrored-repeat'] as const;
const FILTERS = ['nearest', 'linear'] as const;

interface Sampler {
  normalized: boolean;
  addressing: (typeof ADDRESSINGS)[number];
  filter: (typeof FILTERS)[number];
}

type Given =
  | { kind: 'value'; bytes: Uint8Array }
  | { kind: 'local'; bytes: number }
  | { kind: 'memory'; memory: number; offset: number; bytes: number }
  | { kind: 'sampler'; sampler: Sampler }
  | { kind: 'null' };

/** Both texts are empty where the driver does not tell. */
export type LaunchArgument = { name: string; typeName: string } & Given;

export interface LaunchMemory {
  bytes: number;
  /** OpenCL's codes. */
  image: { type: number; order: number; channelType: number; region: number[] } | null;
  /** The name of the file with its contents; empty where they do not matter. */
  file: string;
}

export interface LaunchProgram {
  codeKind: (typeof CODE_KINDS)[number];
  code: Uint8Array;
  options: string;
  /** The program's working folder, from which paths in the options count. */
  folder: string;
}

export interface Launch {
  program: LaunchProgram;
  range: NDRange;
  args: LaunchArgument[];
  memories: LaunchMemory[];
}

export function readFileName(fields: RecordReader): string {
  const name = fields.text();
  if (!/^[\d-]*$/.test(name)) throw new DamagedRecord();
  return name;
}

function readGiven(fields: RecordReader): Given {
  const kind = entryOf(ARGUMENT_KINDS, fields.u8());
  switch (kind) {
    case 'value':
      return { kind, bytes: Uint8Array.from(fields.bytes()) };
    case 'local':
      return { kind, bytes: fields.u64() };
    case 'memory':
      return { kind, memory: fields.u32(), offset: fields.u64(), bytes: fields.u64() };
    case 'sampler':
      return {
        kind,
        sampler: {
          normalized: fields.u32() !== 0,
          addressing: entryOf(ADDRESSINGS, fields.u32() - CL_ADDRESS_NONE),
          filter: entryOf(FILTERS, fields.u32() - CL_FILTER_NEAREST),
        },
      };
    case 'null':
      return { kind };
  }
}

export function readMemory(fields: RecordReader): LaunchMemory {
  const type = fields.u32();
  const bytes = fields.u64();
  if (type === CL_MEM_OBJECT_BUFFER) return { bytes, image: null, file: readFileName(fields) };
  const [order, channelType] = [fields.u32(), fields.u32()];
  const region = [fields.u64(), fields.u64(), fields.u64()];
  return { bytes, image: { type, order, channelType, region }, file: readFileName(fields) };
}

export function readProgram(fields: RecordReader): LaunchProgram {
  const codeKind = entryOf(CODE_KINDS, fields.u8());
  const code = new Uint8Array(fields.bytes());
  return { codeKind, code, options: fields.text(), folder: fields.text() };
}

export function readArguments(fields: RecordReader): LaunchArgument[] {
  return fields.list(() => ({
    name: fields.text(),
    typeName: fields.text(),
    ...readGiven(fields),
  }));
}

export function readLaunch(fields: RecordReader): Launch {
  const program = readProgram(fields);
  const range = readRange(fields);
  const args = readArguments(fields);
  const memories = fields.list(() => readMemory(fields));
  if (!range || args.some((each) => each.kind === 'memory' && each.memory >= memories.length))
    throw new DamagedRecord();
  return { program, range, args, memories };
}
