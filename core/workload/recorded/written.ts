/** How a workload writes down the programs, memories and arguments that the recorder saved. */
import { inputError } from '../../base/errors.ts';
import type { LaunchArgument, LaunchMemory, LaunchProgram } from '../../capture/recorder/launch.ts';
import { outlineOf, underlyingType, type Outline } from '../../capture/recorder/source/outline.ts';
import {
  workloadSchema,
  WORKLOAD_VERSION,
  type WorkloadDocument,
  type WrittenValue,
} from '../file/schema.ts';
import { CHANNEL_ORDERS, CHANNEL_TYPES, IMAGE_TYPES } from '../plan/images.ts';
import { builtinLayout } from '../program/layout.ts';
import { decodeValue, encodeValue } from '../program/values.ts';

export const CODE_SUFFIXES = { source: 'cl', spirv: 'spv', binary: 'bin' };

/** The recorder's files, each put at its offset, with zeros between them. */
export interface DataFile {
  name: string;
  bytes: number;
  pieces: { file: string; offset: number }[];
}

/** A workload, and the files that it expects beside it. */
export interface RecordedWorkload {
  document: WorkloadDocument;
  code: { name: string; program: LaunchProgram }[];
  data: DataFile[];
}

export type MemoryArgument = Extract<LaunchArgument, { kind: 'memory' }>;

const outlines = new WeakMap<LaunchProgram, Outline | null>();

export function sourceOutlineOf(program: LaunchProgram): Outline | null {
  const { codeKind, code, options } = program;
  if (codeKind === 'source' && !outlines.has(program))
    outlines.set(program, outlineOf(new TextDecoder().decode(code), options));
  return outlines.get(program) ?? null;
}

/** The layout of a built-in type, or of one that the source plainly calls by another name. */
export function plainLayoutOf(
  program: LaunchProgram,
  typeName: string,
): ReturnType<typeof builtinLayout> {
  const outline = builtinLayout(typeName) ? null : sourceOutlineOf(program);
  return builtinLayout(outline ? underlyingType(outline, typeName) : typeName);
}

export function isName(text: string): boolean {
  return /^[A-Za-z_]\w*$/.test(text);
}

export function hexOf(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** A number that one can edit, where that gives back the very same bytes. */
export function writtenBytes(
  layout: ReturnType<typeof builtinLayout>,
  bytes: Uint8Array,
): WrittenValue {
  const hex = hexOf(bytes);
  if (layout?.bytes !== bytes.length) return { hex };
  const value = decodeValue(layout, bytes);
  const isPlain = [value].flat().every((lane) => Number.isFinite(lane) && !Object.is(lane, -0));
  return isPlain && hexOf(encodeValue(layout, value)) === hex ? value : { hex };
}

/** By name where the driver tells the names. */
export function writtenArguments(
  program: LaunchProgram,
  args: LaunchArgument[],
  nameOf: (argument: MemoryArgument, index: number) => string,
): Record<string, WrittenValue> | WrittenValue[] {
  const values = args.map((each, index): WrittenValue => {
    if (each.kind === 'value')
      return writtenBytes(plainLayoutOf(program, each.typeName), each.bytes);
    if (each.kind === 'local') return { localBytes: each.bytes };
    if (each.kind === 'sampler') return { sampler: { ...each.sampler } };
    return each.kind === 'memory' ? nameOf(each, index) : null;
  });
  if (!args.every(({ name }) => isName(name))) return values;
  return Object.fromEntries(args.map(({ name }, index) => [name, values[index]]));
}

function nameWithCode(entries: Iterable<[string, { code: number }]>, code: number): string {
  return [...entries].find(([, entry]) => entry.code === code)?.[0] ?? `0x${code.toString(16)}`;
}

export function writtenImage(image: NonNullable<LaunchMemory['image']>): {
  type: string;
  size: number[];
  order: string;
  channelType: string;
} {
  const types = Object.entries(IMAGE_TYPES);
  const dimensions = types.find(([, { code }]) => code === image.type)?.[1].dimensions;
  return {
    type: nameWithCode(types, image.type),
    size: image.region.slice(0, dimensions),
    order: nameWithCode(CHANNEL_ORDERS, image.order),
    channelType: nameWithCode(CHANNEL_TYPES, image.channelType),
  };
}

/**
 * The type that the argument points to, if each of `edges`, in bytes, lies between two elements.
 * Outputs are compared by it, so a typedef or a struct keeps its name where only the compiler knows
 * its size, as long as the buffer is only used whole.
 */
export function elementOf(
  program: LaunchProgram,
  { typeName }: MemoryArgument,
  memoryBytes: number,
  edges: number[],
): { name: string; bytes: number | null } {
  const name = typeName.replace(/\s*\*$/, '');
  const bytes = plainLayoutOf(program, name)?.bytes;
  const isProgramsOwn = program.codeKind === 'source' && /^(?!void$)[\w ]+$/.test(name);
  if (!bytes && isProgramsOwn && edges.every((edge) => edge % memoryBytes === 0))
    return { name, bytes: null };
  return bytes && [memoryBytes, ...edges].every((edge) => edge % bytes === 0)
    ? { name, bytes }
    : { name: 'uchar', bytes: 1 };
}

export function wholeFile(name: string, { bytes }: LaunchMemory, file: string): DataFile {
  return { name, bytes, pieces: [{ file, offset: 0 }] };
}

/** Leaves out the empty tables. An error's message is a clause. */
export function checkedDocument(fields: Record<string, unknown>): WorkloadDocument {
  const isEmpty = (value: unknown) => value instanceof Object && Object.keys(value).length === 0;
  const parsed = workloadSchema.safeParse({
    version: WORKLOAD_VERSION,
    ...Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value))),
  });
  if (parsed.success) return parsed.data;
  throw inputError(`a workload cannot express its ${parsed.error.issues[0].path.join('.')}`);
}
