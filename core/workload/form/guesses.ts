/** What a kernel's names and text suggest for whatever the user left open. */
import { builtinLayout, isFloatingPoint } from '../program/layout.ts';
import type { ArgumentInfo, KernelInfo } from '../program/model.ts';
import { IMAGE_TYPES } from '../plan/images.ts';
import type { DeviceFacts } from '../file/scope.ts';
import { greatestCommonDivisor, productOf } from '../file/sizes.ts';
import { imageTypeOf } from './argument-syntax.ts';
import { upperBound, type Launch } from './index-bound.ts';
import type { KernelBody } from './kernel-body.ts';

const WIDTH =
  /^(w[A-Z]?|nx|(\w*_)?(width|cols|columns|pitch|stride)|\w+(Width|Cols|Pitch)|ld[a-z])$/;
const HEIGHT = /^(h[A-Z]?|ny|(\w*_)?(height|rows)|\w+(Height|Rows))$/;
const DEPTH = /^(d|nz|(\w*_)?(depth|slices|layers)|\w+Depth)$/;
const TOTAL = /^(n|num\w*|\w*(count|size|len|length|elements|elems|items|total))$/i;
const EXTENT = /^([mnk]|n[a-z]|dim\w*|\w+_dim)$/i;
const TURNS = /iter|step|round|repeat|loop|times|passes/i;
const START = /offset|start|begin|first|base/i;
const BORDER = /border|halo|margin|^pad/i;
const OUTPUT = /^(out|dst|dest|res)|(out|output|results?)$/i;
const LARGEST_GUESS_BYTES = 2 ** 28;
/** Integers often serve as indices, and small ones stay inside the other buffers. */
export const INDEX_RANGE: [number, number] = [0, 63];
const COMFORTABLE_COUNT = 2 ** 23;
const INTEGER_CHANNELS = new Map([
  ['ui', 'unsigned_int8'],
  ['i', 'signed_int8'],
]);
const SMALLEST_SIDE = 16;
/** By the loops over the size in each work-item, which multiply the work, and then by dimensions. */
const USUAL_SIDES = [
  [2 ** 20, 1024, 64],
  [1024, 256, 32],
  [256, 64, 16],
];

function isInteger({ kind, typeName }: ArgumentInfo): boolean {
  const layout = builtinLayout(typeName);
  const plain = layout?.kind === 'vector' && layout.lanes === 1 && !isFloatingPoint(layout.scalar);
  return kind === 'value' && plain;
}

/** As in `for (x = -size; x <= size; x++)`. */
function isRadius({ name }: ArgumentInfo, body: KernelBody): boolean {
  return /radius/i.test(name) || body.loopsFromMinus(name);
}

/** Which dimension of the NDRange an integer argument measures, or `all` for their product. */
function extentOf(arg: ArgumentInfo, body: KernelBody, dimensions: number): number | 'all' | null {
  return body.once(`extent ${arg.name} ${dimensions}`, () => findExtent(arg, body, dimensions));
}

function findExtent(
  arg: ArgumentInfo,
  body: KernelBody,
  dimensions: number,
): number | 'all' | null {
  if (arg.kind !== 'value' || (builtinLayout(arg.typeName) && !isInteger(arg))) return null;
  const guarded = body.dimensionGuardedBy(arg.name);
  if (guarded !== null && guarded < dimensions) return guarded;
  if (TURNS.test(arg.name) || BORDER.test(arg.name) || isRadius(arg, body)) return null;
  const named = [WIDTH, HEIGHT, DEPTH].findIndex((pattern) => pattern.test(arg.name));
  if (named >= 0) return named < dimensions ? named : 0;
  const isLoopLimit = body.loopsUpTo([arg.name]) > 0;
  if (EXTENT.test(arg.name) && !/^k$/.test(arg.name)) return 0;
  if (TOTAL.test(arg.name)) return isLoopLimit ? 0 : 'all';
  if (isLoopLimit) return /^k$/.test(arg.name) ? 0 : null;
  const limited = isInteger(arg) && !START.test(arg.name) ? body.dimensionsLimitedBy(arg.name) : [];
  if (limited.length === 0) return null;
  return limited.length === 1 && limited[0] < dimensions ? limited[0] : 'all';
}

/** Equal shares, as far as they divide it, of what the factors that are known leave of the range. */
function factorOf(name: string, factors: string[], { numbers, range }: Launch): number {
  const isKnown = (factor: string): boolean => factor !== name && !!numbers.get(factor);
  const known = productOf(factors.filter(isKnown).map((factor) => numbers.get(factor) ?? 1));
  const open = factors.filter((factor) => !isKnown(factor));
  let left = Math.max(1, Math.floor(range.global[0] / known));
  for (let index = open.length - 1; ; index--) {
    let share = Math.floor(left ** (1 / (index + 1)) + 1e-9);
    const isSquared = open.lastIndexOf(name) !== open.indexOf(name);
    while (!isSquared && left % share !== 0) share--;
    if (open[index] === name) return share;
    left = Math.floor(left / share);
  }
}

export function guessDimensions({ args, limits }: KernelInfo, body: KernelBody): number {
  if (body.dimensions > 0) return body.dimensions;
  const required = limits.requiredWorkGroupSize?.findLastIndex((size) => size > 1) ?? 0;
  const images = args.flatMap((arg) =>
    arg.kind === 'image' ? IMAGE_TYPES[imageTypeOf(arg)].dimensions : [],
  );
  const hasHeight = body.text === '' && args.some((arg) => isInteger(arg) && HEIGHT.test(arg.name));
  return Math.max(required + 1, hasHeight ? 2 : 1, ...images);
}

export interface Given {
  dimensions: number;
  numbers: Map<string, number>;
  /** The element counts of buffers, and the sizes of images. */
  shapes: number[][];
}

export function guessGlobal(kernel: KernelInfo, body: KernelBody, given: Given): number[] {
  const { dimensions, numbers, shapes } = given;
  const extents = kernel.args.filter((arg) => extentOf(arg, body, dimensions) !== null);
  const factors = dimensions === 1 ? body.factorsOfRange() : [];
  const product = productOf(factors.map((name) => numbers.get(name) ?? NaN));
  if (factors.length > 0 && Number.isSafeInteger(product) && product > 0) return [product];
  const stated = (dimension: number) =>
    extents
      .filter(({ name }) => !factors.includes(name))
      .filter((arg) =>
        [dimension, dimensions === 1 && 'all'].includes(extentOf(arg, body, dimensions) ?? -1),
      )
      .map(({ name }) => numbers.get(name) ?? 0)
      .find((size) => Number.isInteger(size) && size > 0);

  const fitting = shapes.filter((shape) => shape.length === dimensions);
  const largest = fitting.sort((a, b) => productOf(b) - productOf(a)).at(0);
  const flat = Math.max(0, ...shapes.map(productOf));
  // A kernel that asks for no id does the same in every work-item.
  const isTask = body.text !== '' && body.dimensions === 0 && !/\bget_\w+_id\b/.test(body.source);
  const withSide = (side: number) =>
    Array.from({ length: dimensions }, (_, dimension) =>
      isTask ? 1 : (stated(dimension) ?? largest?.[dimension] ?? stated(0) ?? side),
    );
  const mostNeeded = (global: number[]) => {
    const launch = withValues(kernel, { body, numbers, range: { global } });
    return Math.max(
      0,
      ...kernel.args.map((arg) => (arg.kind === 'buffer' ? neededCount(arg, launch) : 0)),
    );
  };

  const loops = Math.min(2, body.loopsUpTo(extents.map(({ name }) => name)));
  let side =
    flat > 0 ? Math.floor(flat ** (1 / dimensions) + 1e-9) : USUAL_SIDES[loops][dimensions - 1];
  // A kernel that indexes rows, as in a[i * n + j], outgrows its buffers long before its NDRange.
  const room = flat > 0 ? flat ** 1.5 : COMFORTABLE_COUNT;
  while (side > SMALLEST_SIDE && mostNeeded(withSide(side)) > room) {
    if (mostNeeded(withSide(Math.ceil(side / 2))) === mostNeeded(withSide(side))) break;
    side = Math.ceil(side / 2);
  }
  return withSide(side);
}

/** Where nothing else bounds it: a tile in local memory usually has one element for each work-item. */
export function guessBlock({ limits }: KernelInfo, body: KernelBody, dimensions: number): number[] {
  if (limits.requiredWorkGroupSize) return limits.requiredWorkGroupSize.slice(0, dimensions);
  if (body.text !== '' && body.dimensions === 0 && !/\bget_\w+_id\b/.test(body.source)) return [1];
  const usual = [[256], [16, 16], [8, 8, 4]][dimensions - 1];
  const launch = {
    body,
    numbers: new Map<string, number>(),
    range: { global: usual.map((size) => size + 1) },
  };
  const tile = body.localArraySizes.map((size) => upperBound(size, launch)).reverse();
  const block =
    tile.length === dimensions
      ? tile.map((size) => 2 ** Math.floor(Math.log2(Math.max(1, size))))
      : usual;
  while (productOf(block) > limits.maxWorkGroupSize)
    block[block.lastIndexOf(Math.max(...block))] /= 2;
  return block;
}

/** Undefined leaves the choice to the driver. */
export function guessLocal(
  { args, limits, isCuda }: KernelInfo,
  launch: Launch,
  device: DeviceFacts,
): number[] | undefined {
  const { body, range } = launch;
  const dimensions = range.global.length;
  if (limits.requiredWorkGroupSize) return limits.requiredWorkGroupSize.slice(0, dimensions);
  if (!isCuda && !body.usesWorkGroups && !args.some(({ kind }) => kind === 'local'))
    return undefined;

  // A tile in local memory usually has one element for each work-item, or a border more.
  const tile = body.localArraySizes.map((size) => upperBound(size, launch)).reverse();
  const usual = [[64], [16, 16], [4, 4, 4]][dimensions - 1];
  const local = range.global.map((size, dimension) => {
    const wanted = tile.length === dimensions ? Math.max(1, tile[dimension]) : usual[dimension];
    const most = Math.min(wanted, device.maxWorkItemSizes[dimension]);
    return greatestCommonDivisor(size, 2 ** Math.floor(Math.log2(most)));
  });
  while (productOf(local) > limits.maxWorkGroupSize) local[local.indexOf(Math.max(...local))] /= 2;
  return local;
}

export function guessValue(arg: ArgumentInfo, launch: Launch): string {
  const { body, chosen } = launch;
  if (chosen?.has(arg.name)) return String(chosen.get(arg.name));
  const { global } = launch.range;
  const factors = global.length === 1 ? body.factorsOfRange() : [];
  if (factors.includes(arg.name)) return String(factorOf(arg.name, factors, launch));
  const extent = extentOf(arg, body, global.length);
  const layout = builtinLayout(arg.typeName);
  if (extent !== null) {
    const size = extent === 'all' ? productOf(global) : global[extent];
    return String(Math.min(size, 2 ** (8 * (layout?.bytes ?? 4) - 1) - 1));
  }
  if (layout?.kind === 'vector' && layout.lanes > 1) {
    const isShape = /size|dim|shape|extent/i.test(arg.name) && !isFloatingPoint(layout.scalar);
    return Array.from({ length: layout.lanes }, (_, lane) => (isShape && global[lane]) || 1).join();
  }
  if (!isInteger(arg) && /^(min|lo|low|lower)(imum|_\w+|Val\w*)?$/.test(arg.name)) return '0';
  if (!isInteger(arg)) return /^(dt|eps|epsilon)$/i.test(arg.name) ? '0.01' : '1';
  if (isRadius(arg, body)) return '2';
  if (TURNS.test(arg.name) || body.loopsUpTo([arg.name]) > 0) return '16';
  return START.test(arg.name) ? '0' : '1';
}

/** The launch with a guess for each number that it lacks. */
export function withValues({ args }: KernelInfo, launch: Launch): Launch {
  const guesses = args
    .filter(({ kind }) => kind === 'value')
    .map((arg) => [arg.name, parseFloat(guessValue(arg, launch))] as const);
  return { ...launch, numbers: new Map([...guesses, ...launch.numbers]) };
}

function neededCount({ name }: ArgumentInfo, launch: Launch): number {
  const bounds = launch.body.usesOf(name).map(({ index }) => upperBound(index, launch));
  return Math.floor(Math.max(0, ...bounds.filter(Number.isFinite))) + 1;
}

export function largestGuessBytes(arg: ArgumentInfo, device: DeviceFacts): number {
  if (arg.kind === 'local') return device.localMemoryBytes / 2;
  // Devices offer 64 KiB of constant memory, and often no more.
  if (arg.addressSpace === 'constant') return 2 ** 16;
  return Math.min(LARGEST_GUESS_BYTES, device.maxAllocationBytes);
}

/**
 * Enough elements for every index that the kernel seems to use, and one for each work-item.
 * `known` comes from following the kernel, and replaces the scan of its text.
 */
export function guessCount(
  arg: ArgumentInfo,
  launch: Launch,
  device: DeviceFacts,
  known?: { count?: number; elementBytes: number },
): number {
  const { range } = launch;
  const isLocal = arg.kind === 'local';
  const items = isLocal
    ? productOf(range.local ?? [64])
    : productOf(range.global.map((size, dimension) => size + (range.offset?.at(dimension) ?? 0)));
  const row = isLocal ? 1 : Math.min(range.global[0], 1024);
  const needed = Math.ceil((known?.count ?? neededCount(arg, launch)) / row) * row;
  const elementBytes = known?.elementBytes ?? builtinLayout(arg.typeName)?.bytes ?? 16;
  const room = Math.floor(largestGuessBytes(arg, device) / elementBytes);
  // A million of a large struct would be gigabytes that nothing uses.
  const spare = known && elementBytes > 16 ? Math.ceil((items * 16) / elementBytes) : items;
  // Dynamic shared memory is often declared as bytes or ints, and used as something larger.
  const isRecast = isLocal && launch.body.isRecast(arg.name);
  const count = Math.max(
    isRecast ? (spare * 8) / Math.min(8, elementBytes) : spare,
    Math.min(room, needed),
  );
  return arg.addressSpace === 'constant' ? Math.min(count, room) : count;
}

export function guessContents(arg: ArgumentInfo, body: KernelBody): string {
  const uses = body.usesOf(arg.name);
  const allSeen = uses.length > 0 && uses.length === body.mentions(arg.name);
  const isCounter = new RegExp(`\\batom\\w+\\s*\\(\\s*&?\\s*${arg.name}\\b`).test(body.text);
  const isOutput =
    isCounter || (allSeen ? uses.every(({ assigned }) => assigned) : OUTPUT.test(arg.name));
  if (arg.access === 'write' || (arg.access === 'read-write' && isOutput)) return 'zeros';
  const layout = builtinLayout(arg.typeName);
  const mayIndex = layout?.kind === 'vector' && /^u?(short|int|long)$/.test(layout.scalar);
  return mayIndex ? `random(${INDEX_RANGE.join()})` : 'random';
}

export function guessImage(arg: ArgumentInfo, { body, range }: Launch): string {
  const dimensions = IMAGE_TYPES[imageTypeOf(arg)].dimensions;
  const size = Array.from(
    { length: dimensions },
    (_, dimension) => range.global.at(dimension) ?? 16,
  );
  // An image that is passed on to a helper goes by another name there.
  const call =
    new RegExp(`\\b(?:read|write)_image(\\w+)\\s*\\(\\s*${arg.name}\\b`).exec(body.text) ??
    new RegExp(`\\b${arg.access === 'write' ? 'write' : 'read'}_image(\\w+)`).exec(body.source);
  const channelType = INTEGER_CHANNELS.get(call?.[1] ?? '') ?? 'unorm_int8';
  const most = dimensions === 1 ? 2 ** 13 : Infinity;
  const contents = arg.access === 'write' ? 'zeros' : 'random';
  return `${size.map((extent) => Math.min(extent, most)).join('x')}:${contents}:rgba:${channelType}`;
}
