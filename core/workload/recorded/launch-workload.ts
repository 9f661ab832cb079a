import { inputError } from '../../base/errors.ts';
import { CHANNEL_ORDERS, CHANNEL_TYPES, IMAGE_TYPES } from '../plan/images.ts';
import { builtinLayout } from '../program/layout.ts';
import { decodeValue, encodeValue } from '../program/values.ts';
import { formProgram } from '../form/to-workload.ts';
import {
  WORKLOAD_VERSION,
  workloadSchema,
  type WorkloadDocument,
  type WrittenBuffer,
  type WrittenValue,
} from '../file/schema.ts';
import type { Launch, LaunchArgument, LaunchMemory } from '../../capture/recorder/launch.ts';
import { outlineOf, underlyingType } from '../../capture/recorder/source/outline.ts';

const CODE_SUFFIXES = { source: 'cl', spirv: 'spv', binary: 'bin' };

export interface LaunchWorkload {
  document: WorkloadDocument;
  /** Where the document expects the code, and the contents of each of the launch's memories. */
  codeFile: string;
  memoryFiles: string[];
}

type MemoryArgument = Extract<LaunchArgument, { kind: 'memory' }>;

function hexOf(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** A number that one can edit, where that gives back the very same bytes. */
function writtenValue(typeName: string, bytes: Uint8Array): WrittenValue {
  const hex = hexOf(bytes);
  const layout = builtinLayout(typeName);
  if (layout?.bytes !== bytes.length) return { hex };
  const value = decodeValue(layout, bytes);
  const isPlain = [value].flat().every((lane) => typeof lane === 'number' && !Object.is(lane, -0));
  return isPlain && hexOf(encodeValue(layout, value)) === hex ? value : { hex };
}

function nameWithCode(entries: Iterable<[string, { code: number }]>, code: number): string {
  return [...entries].find(([, entry]) => entry.code === code)?.[0] ?? `0x${code.toString(16)}`;
}

function writtenImage(image: NonNullable<LaunchMemory['image']>, file: string): unknown {
  const types = Object.entries(IMAGE_TYPES);
  const dimensions = types.find(([, { code }]) => code === image.type)?.[1].dimensions;
  return {
    type: nameWithCode(types, image.type),
    size: image.region.slice(0, dimensions),
    order: nameWithCode(CHANNEL_ORDERS, image.order),
    channelType: nameWithCode(CHANNEL_TYPES, image.channelType),
    contents: { file },
  };
}

/**
 * The type that the arguments point to, if all of them cover whole elements of it. Outputs are
 * compared by it, so a typedef or a struct keeps its name even where only the compiler knows its size.
 */
function elementOf(
  { codeKind, code, options }: Launch,
  memory: LaunchMemory,
  users: MemoryArgument[],
): { name: string; bytes: number | null } {
  const name = users[0].typeName.replace(/\s*\*$/, '');
  const isProgramsOwn =
    codeKind === 'source' && !builtinLayout(name) && /^(?!void$)[\w ]+$/.test(name);
  const outline = isProgramsOwn ? outlineOf(new TextDecoder().decode(code), options) : null;
  const bytes = builtinLayout(outline ? underlyingType(outline, name) : name)?.bytes;
  if (!bytes && isProgramsOwn && users.every((user) => user.bytes === memory.bytes))
    return { name, bytes: null };
  const edges = [memory.bytes, ...users.flatMap((user) => [user.offset, user.bytes])];
  return bytes && edges.every((edge) => edge % bytes === 0)
    ? { name, bytes }
    : { name: 'uchar', bytes: 1 };
}

/** A workload that repeats the launch. Its files lie beside it, and their names begin with `stem`. */
export function launchWorkload(kernel: string, stem: string, launch: Launch): LaunchWorkload {
  const named = launch.args.map((each, index) => ({
    ...each,
    name: /^[A-Za-z_]\w*$/.test(each.name) ? each.name : `arg${index}`,
  }));
  const taken = new Set(named.map(({ name }) => name));
  const buffers: Record<string, WrittenBuffer> = {};
  const images: Record<string, unknown> = {};
  const passedAs = new Map<string, string>();

  const memoryFiles = launch.memories.map((memory, index) => {
    const users = named
      .filter((each) => each.kind === 'memory')
      .filter((each) => each.memory === index);
    const coversAll = (user: MemoryArgument): boolean =>
      memory.image !== null || user.bytes === memory.bytes;
    let name = users.find(coversAll)?.name;
    if (name === undefined) {
      for (name = `parent${index}`; taken.has(name);) name += '_';
    }
    const file = `${stem}.${name}.raw`;
    for (const user of users) passedAs.set(user.name, coversAll(user) ? name : user.name);
    if (memory.image) {
      images[name] = writtenImage(memory.image, file);
    } else if (users.length > 0) {
      const { name: type, bytes: each } = elementOf(launch, memory, users);
      buffers[name] = { type, ...(each === null && { bytes: memory.bytes }), contents: { file } };
      if (each === null) return file;
      for (const { name: part, offset, bytes } of users.filter((user) => !coversAll(user))) {
        const [from, to] = [offset / each, (offset + bytes) / each];
        buffers[part] = { part: `${name}[${from}:${to}]` };
      }
    }
    return file;
  });

  const values = named.map((each): WrittenValue => {
    if (each.kind === 'value') return writtenValue(each.typeName, each.bytes);
    if (each.kind === 'local') return { localBytes: each.bytes };
    if (each.kind === 'sampler') return { sampler: { ...each.sampler } };
    return passedAs.get(each.name) ?? null;
  });
  const hasNames = launch.args.every((each, index) => each.name === named[index].name);
  const args = hasNames
    ? Object.fromEntries(named.map(({ name }, index) => [name, values[index]]))
    : values;

  const codeFile = `${stem}.captured.${CODE_SUFFIXES[launch.codeKind]}`;
  const parsed = workloadSchema.safeParse({
    version: WORKLOAD_VERSION,
    title: kernel,
    program: formProgram(codeFile, launch.options.trim()),
    ...(Object.keys(buffers).length > 0 && { buffers }),
    ...(Object.keys(images).length > 0 && { images }),
    steps: [{ kernel, ...launch.range, args }],
  });
  if (!parsed.success)
    throw inputError(`a workload cannot express its ${parsed.error.issues[0].path.join('.')}`);
  return { document: parsed.data, codeFile, memoryFiles };
}
