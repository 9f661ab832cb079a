/** The text of one argument, as `--arg` and the app's form take it. */
import { parse, type ParseError } from 'jsonc-parser';
import { inputError } from '../../base/errors.ts';
import type { ImageType } from '../plan/model.ts';
import { builtinLayout } from '../program/layout.ts';
import type { ArgumentInfo } from '../program/model.ts';
import { encodeValue } from '../program/values.ts';
import { CHANNEL_ORDERS, CHANNEL_TYPES, IMAGE_TYPES } from '../plan/images.ts';
import {
  samplerSchema,
  type WrittenBuffer,
  type WrittenContents,
  type WrittenImage,
  type WrittenValue,
} from '../file/schema.ts';
import { Scope } from '../file/scope.ts';
import { parseRange, parseSize } from '../file/sizes.ts';
import { suggest } from '../../base/suggest.ts';

export const CONTENTS_KEYWORDS = ['zeros', 'ones', 'iota', 'random'] as const;

/** For each kind of argument, how it is written. */
export const ARGUMENT_SYNTAX: Record<ArgumentInfo['kind'], string> = {
  value: 'A number (2.5), a vector (1,2,3) or a struct ({"n":3})',
  buffer:
    'COUNT[:zeros|ones|iota|random|random(MIN,MAX)], a list [1,2,3], or @FILE (.npy, .npz[:ARRAY], CSV, PNG, raw)',
  local: 'COUNT, in elements',
  image:
    'WIDTHxHEIGHT[:CONTENTS][:ORDER][:CHANNEL_TYPE], such as 640x480:random:r:float, or @FILE.png',
  sampler: 'Any of nearest|linear, clamp-to-edge|clamp|repeat|mirrored-repeat|none, normalized',
  queue: "The device's default queue; it takes no value",
  unknown:
    'A value as TYPE:VALUE (int:5), a buffer as [TYPE:]COUNT:CONTENTS or @FILE, or local:BYTES',
};

export type ParsedArgument =
  | { kind: 'value'; value: WrittenValue }
  | { kind: 'buffer'; buffer: Extract<WrittenBuffer, { type: string }> }
  | { kind: 'image'; image: WrittenImage };

type FileContents = Extract<WrittenContents, { file: string }>;

export function imageTypeOf({ typeName }: ArgumentInfo): ImageType {
  const type = typeName.replace(/_t$/, '');
  return type in IMAGE_TYPES ? (type as ImageType) : 'image2d';
}

function parseJson(text: string): WrittenValue {
  const errors: ParseError[] = [];
  // A shell takes the quotes out of {"n":3}.
  const quoted = text.replace(/([{,]\s*)([A-Za-z_]\w*)\s*:/g, '$1"$2":');
  const exact = quoted.replace(/(?<![\w".+-])-?\d{16,}(?![\w".])/g, '"$&"');
  const value = parse(exact, errors, { allowTrailingComma: true }) as WrittenValue;
  if (errors.length > 0)
    throw inputError(`${text} is not valid JSON.`, 'Write {"n":3} or [1,2,3].');
  return value;
}

function parseValue(text: string, typeName: string): WrittenValue {
  const lanes = text.split(',').map((lane) => {
    const plain = lane.trim().replace(/^([+-]?[\d.]+(?:e[+-]?\d+)?)[fu]$/i, '$1');
    if (plain === 'true' || plain === 'false') return plain === 'true';
    return /^[+-]?\d{0,15}(\.\d*)?$/.test(plain) && /\d/.test(plain) ? Number(plain) : plain;
  });
  const value = /^[[{]/.test(text) ? parseJson(text) : lanes.length === 1 ? lanes[0] : lanes;
  const layout = builtinLayout(typeName);
  const isRaw = typeof value === 'object' && value !== null && 'hex' in value;
  if (isRaw) return value;
  const literal = new Scope().literal(value);
  if (layout) encodeValue(layout, literal);
  return value;
}

function fileContents(text: string): FileContents {
  const [, file = text, array] = /^(.+\.npz):([^:]+)$/.exec(text) ?? [];
  return { file, ...(array && { array }) };
}

function parseContents(text: string): WrittenContents {
  const keyword = CONTENTS_KEYWORDS.find((known) => known === text);
  if (keyword) return keyword;
  if (text.startsWith('@')) return fileContents(text.slice(1));
  const list = text.startsWith('[') ? parseJson(text) : null;
  if (Array.isArray(list) && list.length > 0) return list;
  const bounds = /^random\((.*)\)$/.exec(text)?.[1].split(',');
  if (bounds?.length === 2 || bounds?.length === 3) {
    const [min, max, seed] = bounds.map((bound) => new Scope().number(bound));
    return bounds.length === 2 ? { random: [min, max] } : { random: [min, max], seed };
  }
  if (text !== '' && Number.isFinite(Number(text))) return [Number(text)];
  throw inputError(`"${text}" is not a kind of contents.`, suggest(text, CONTENTS_KEYWORDS));
}

function splitOnce(text: string): [string, string | undefined] {
  const colon = text.indexOf(':');
  return colon < 0
    ? [text, undefined]
    : [text.slice(0, colon).trim(), text.slice(colon + 1).trim()];
}

function parseBuffer(text: string, type: string): ParsedArgument {
  if (text === 'null') return { kind: 'value', value: null };
  if (/^[@[]/.test(text))
    return { kind: 'buffer', buffer: { type, contents: parseContents(text) } };
  const [head, rest] = splitOnce(text);
  if (rest !== undefined && builtinLayout(head)) return parseBuffer(rest, head);
  if (/^[a-z]/i.test(head) || head.includes(',')) {
    throw inputError(`"${text}" does not describe a buffer.`, `Write ${ARGUMENT_SYNTAX.buffer}.`);
  }
  const contents = parseContents(rest ?? 'zeros');
  return { kind: 'buffer', buffer: { type, count: parseSize(head), contents } };
}

function parseImage(text: string, info: ArgumentInfo): ParsedArgument {
  const image: WrittenImage = { type: imageTypeOf(info) };
  const parts = text.split(':');
  while (parts.length > 1) {
    const word = parts[parts.length - 1];
    if (CHANNEL_ORDERS.has(word)) image.order = word;
    else if (CHANNEL_TYPES.has(word)) image.channelType = word;
    else break;
    parts.pop();
  }
  if (!text.startsWith('@')) image.size = parseRange(parts.shift() ?? '');
  if (parts.length > 0) image.contents = parseContents(parts.join(':'));
  return { kind: 'image', image };
}

function parseSampler(text: string): WrittenValue {
  const addressing: string[] = samplerSchema.shape.addressing.unwrap().options;
  const filters: string[] = samplerSchema.shape.filter.unwrap().options;
  const sampler: Record<string, WrittenValue> = {};
  for (const word of text.split(/[\s,:|]+/).filter(Boolean)) {
    if (addressing.includes(word)) sampler.addressing = word;
    else if (filters.includes(word)) sampler.filter = word;
    else if (word === 'normalized') sampler.normalized = true;
    else {
      const hint = suggest(word, [...addressing, ...filters, 'normalized']);
      throw inputError(`A sampler has no setting "${word}".`, hint);
    }
  }
  return sampler;
}

/** Where the driver tells nothing about an argument, its text has to. */
function parseUntyped(text: string): ParsedArgument {
  const [head, rest] = splitOnce(text);
  if (rest === undefined && !/^[@[]|^null$/.test(text)) {
    const type = /^[+-]?\d+$/.test(text) ? 'int' : 'float';
    return { kind: 'value', value: { type, value: parseValue(text, type) } };
  }
  if (rest === undefined) return parseBuffer(text, 'float');
  if (head === 'local') return { kind: 'value', value: { localBytes: parseSize(rest) } };
  if (head === 'sampler') return { kind: 'value', value: { sampler: parseSampler(rest) } };
  if (!builtinLayout(head) || /^[@[]|:/.test(rest)) return parseBuffer(text, 'float');
  return { kind: 'value', value: { type: head, value: parseValue(rest, head) } };
}

export function parseArgument(info: ArgumentInfo, text: string): ParsedArgument {
  switch (info.kind) {
    case 'value':
      // A type of its own serves where a typedef cannot be looked up, as in a binary.
      if (builtinLayout(splitOnce(text)[0]) && text.includes(':')) return parseUntyped(text);
      return { kind: 'value', value: parseValue(text, info.typeName) };
    case 'buffer':
      return parseBuffer(text, ['void', ''].includes(info.typeName) ? 'uchar' : info.typeName);
    case 'local':
      return { kind: 'value', value: parseSize(text) };
    case 'image':
      return parseImage(text, info);
    case 'sampler':
      return { kind: 'value', value: parseSampler(text) };
    case 'queue':
      return { kind: 'value', value: {} };
    case 'unknown':
      return parseUntyped(text);
  }
}

/** The file that an argument's text names, if any. */
export function fileContentsIn(text: string): FileContents | null {
  const words = [...CHANNEL_ORDERS.keys(), ...CHANNEL_TYPES.keys()].join('|');
  // After an archive, a word such as "a" or "depth" names an array and no channel order.
  const file = new RegExp(`^[^@]*@(.+\\.npz:[^:]+|.+?)(?::(?:${words}))*$`).exec(text.trim());
  return file && fileContents(file[1]);
}

export function fileInArgument(text: string): string | null {
  return fileContentsIn(text)?.file ?? null;
}
