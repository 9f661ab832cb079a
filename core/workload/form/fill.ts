import { inputError, toFailure, type Failure } from '../../base/errors.ts';
import type { NDRange } from '../../trace/model.ts';
import type { KernelForm } from './target.ts';
import type { ArgumentInfo, KernelInfo } from '../program/model.ts';
import { argumentKeys } from '../file/kernel-step.ts';
import { Scope, type DeviceFacts } from '../file/scope.ts';
import { parseRange, productOf } from '../file/sizes.ts';
import { suggest } from '../../base/suggest.ts';
import { parseArgument, type ParsedArgument } from './argument-syntax.ts';
import type { Outline } from '../dry-run/outline.ts';
import { fitLaunch, outlinedKernel, type Fit, type FittedUse } from './fit.ts';
import { inOpenClWords } from './cuda-text.ts';
import { kernelNamed, plainNameOf } from '../program/names.ts';
import * as guess from './guesses.ts';
import type { Launch } from './index-bound.ts';
import { KernelBody } from './kernel-body.ts';
import { Macros } from './macros.ts';

export interface FilledField {
  /** As typed, or the guess. Empty for a local size or an offset that is left to the driver. */
  text: string;
  /** As typed, where that is arithmetic on the macros. `text` then has it worked out. */
  written?: string;
  guessed: boolean;
  error?: Failure;
}

export interface FilledArgument extends FilledField {
  info: ArgumentInfo;
}

export interface FilledForm {
  kernel: KernelInfo;
  global: FilledField;
  /** The same in groups. Of the two, one that was not typed follows from the other. */
  grid: FilledField;
  local: FilledField;
  offset: FilledField;
  options: string;
  args: FilledArgument[];
  /** Where something was guessed: what following the kernel suggests may still go wrong. */
  doubt?: string;
}

export interface FormContext {
  /** The program's text, from which dimensions, outputs and buffer sizes are guessed. */
  source?: string;
  /** With it, the guesses are tried on the kernel's own arithmetic, and mended. */
  outline?: Outline;
  /** Stands in for `fitLaunch`, as to keep its answers. */
  fit?: typeof fitLaunch;
  /** For each argument that names a file: the file's element count, or its width and height. */
  fileShapes?: Record<string, number[]>;
}

/** What the user typed, if anything, with its meaning or its fault. */
function typed<T>(
  text = '',
  read: (text: string) => T,
  workOut = (written: string) => written,
): { field?: FilledField; value?: T } {
  let field: FilledField = { text: text.trim(), guessed: false };
  if (field.text === '') return {};
  try {
    const plain = workOut(field.text);
    if (plain !== field.text) field = { ...field, text: plain, written: field.text };
    return { field, value: read(field.text) };
  } catch (error) {
    return { field: { ...field, error: toFailure(error) } };
  }
}

/** The word `driver` leaves the size to the driver, where an empty field would be guessed. */
export function parseLocal(text: string): number[] | undefined {
  return text === '' || text === 'driver' ? undefined : parseRange(text);
}

function guessed(text: string): FilledField {
  return { text, guessed: true };
}

/** A grid counts groups, so with one their size must be known first. */
function sizesIn(
  form: KernelForm,
  workOut: (text: string) => string,
  guessBlock: (dimensions: number) => number[],
) {
  const global = typed(form.global, parseRange, workOut);
  const local = typed(form.local, parseLocal, workOut);
  const grid = typed(global.field ? '' : form.grid, parseRange, workOut);
  const groups = grid.value;
  if (!groups) return { global: grid.field ? grid : global, grid, local };
  const given = local.value ?? guessBlock(groups.length);
  const axes = groups.length > given.length ? groups : given;
  const block = axes.map((_, axis) => given.at(axis) ?? 1);
  const items = block.map((size, axis) => size * (groups.at(axis) ?? 1));
  const field = local.value || local.field?.error ? local.field : guessed('');
  return {
    grid,
    global: { value: items, field: { text: items.join('x'), guessed: false } },
    local: {
      value: block,
      field: field?.error ? field : { guessed: false, ...field, text: block.join('x') },
    },
  };
}

function gridOf({ global, local }: NDRange, isGuessed: boolean): FilledField {
  const groups = global.map((size, axis) => Math.ceil(size / (local?.at(axis) ?? 1)));
  return { text: groups.join('x'), guessed: isGuessed };
}

function chooseKernel(name: string | undefined, kernels: KernelInfo[]): KernelInfo {
  const kernel = name ? kernelNamed(kernels, name) : kernels.at(0);
  if (kernel) return kernel;
  if (!name || kernels.length === 0) {
    throw inputError(
      'The program has no kernel.',
      'A kernel is a function marked "kernel void", or in CUDA "__global__". Name a template with its arguments, as in reduce<float>.',
    );
  }
  const hint = suggest(
    name,
    kernels.map((known) => known.name),
  );
  throw inputError(`The program has no kernel "${name}".`, hint);
}

function shapeOf(
  name: string,
  argument: ParsedArgument,
  context: FormContext,
): number[] | undefined {
  if (argument.kind === 'value') return undefined;
  const stated = argument.kind === 'image' ? argument.image.size : argument.buffer.count;
  if (stated !== undefined) return [stated].flat().map(Number);
  const { contents } = argument.kind === 'image' ? argument.image : argument.buffer;
  if (Array.isArray(contents)) return [contents.length];
  const isFile = typeof contents === 'object' && 'file' in contents;
  return isFile ? context.fileShapes?.[name] : undefined;
}

function numberOf(argument: ParsedArgument | undefined): number | undefined {
  if (argument?.kind !== 'value' || typeof argument.value === 'object') return undefined;
  const number = Number(new Scope().literal(argument.value));
  return Number.isFinite(number) ? number : undefined;
}

function typedForFit(
  { info, tail, value }: { info: ArgumentInfo; tail: string; value?: ParsedArgument },
  context: FormContext,
): { value?: ParsedArgument; count: number } {
  if (tail) return { ...typed(`1${tail}`, (text) => parseArgument(info, text)), count: Infinity };
  const shape = value && shapeOf(info.name, value, context);
  return { value, count: shape ? productOf(shape) : (numberOf(value) ?? Infinity) };
}

function contentsFor({ isRead, isCounter, range }: FittedUse): string {
  if (!isRead || isCounter || range?.[1] === 0) return 'zeros';
  return range ? `random(${range.join()})` : 'random';
}

function guessArgument(
  info: ArgumentInfo,
  launch: Launch,
  device: DeviceFacts,
  fit: Fit | undefined,
): FilledField {
  const use = fit?.uses.get(info.name);
  const elementBytes = fit?.elementBytes.get(info.name);
  const known = elementBytes ? { count: use?.count, elementBytes } : undefined;
  switch (info.kind) {
    case 'value':
      return guessed(guess.guessValue(info, launch));
    case 'buffer':
      return guessed(
        `${guess.guessCount(info, launch, device, known)}:${use ? contentsFor(use) : guess.guessContents(info, launch.body)}`,
      );
    case 'local':
      return guessed(String(guess.guessCount(info, launch, device, known)));
    case 'image':
      return guessed(guess.guessImage(info, launch));
    case 'sampler':
      return guessed('nearest,clamp-to-edge');
    case 'queue':
      return { text: '', guessed: false };
    case 'unknown': {
      const { failure } = inputError(
        'The driver does not tell its type, so it cannot be guessed.',
        `Give it by position: ${info.name}=1024:random for a buffer, or ${info.name}=int:5.`,
      );
      return { text: '', guessed: false, error: failure };
    }
  }
}

/**
 * Completes a form with guesses. A field that cannot be read carries its error;
 * only a kernel that does not exist is thrown.
 */
export function fillForm(
  form: KernelForm,
  kernels: KernelInfo[],
  device: DeviceFacts,
  context: FormContext = {},
): FilledForm {
  const kernel = chooseKernel(form.kernel, kernels);
  const defines = (form.options ?? '').replace(/-D\s*(\w+)=(\S+)/g, '\n#define $1 $2\n');
  const { outline, source = '' } = context;
  const outlined = outlinedKernel(outline, kernel);
  // The first body of that name counts, and the outline's has its macros expanded.
  const body = new KernelBody(
    `${outlined?.text ?? ''}\n${defines}\n${kernel.isCuda ? inOpenClWords(source, kernel) : source}`,
    plainNameOf(kernel.name),
    outlined,
  );
  const scope = new Scope();
  scope.defineDevice(device);
  const macros = new Macros(form.options ?? '', source, scope);
  const { global, grid, local } = sizesIn(
    form,
    (text) => macros.range(text),
    (dimensions) => guess.guessBlock(kernel, body, dimensions),
  );
  const offset = typed(
    form.offset,
    (text) => parseRange(text, 0),
    (text) => macros.range(text, 0),
  );

  const texts = new Map(Object.entries(form.args ?? {}));
  const args = kernel.args.map((info, index) => {
    const given = argumentKeys(info, index).map((key) => texts.get(key));
    const text = given.find(Boolean)?.trim();
    // ":random" states the contents, and leaves the size to be guessed.
    const tail = text?.startsWith(':') && ['buffer', 'image'].includes(info.kind) ? text : '';
    return {
      info,
      tail,
      ...typed(
        tail ? '' : text,
        (whole) => parseArgument(info, whole),
        (whole) => macros.argument(info, whole),
      ),
    };
  });
  const numbers = new Map<string, number>();
  for (const { info, value } of args) {
    const number = info.kind === 'value' ? numberOf(value) : undefined;
    if (number !== undefined) numbers.set(info.name, number);
  }

  const sizes =
    global.value ??
    guess.guessGlobal(kernel, body, {
      dimensions: (local.value ?? offset.value)?.length ?? guess.guessDimensions(kernel, body),
      numbers,
      shapes: args
        .flatMap(({ info, value }) => [value && shapeOf(info.name, value, context)])
        .filter((shape) => !!shape),
    });
  const first = guess.withValues(kernel, {
    body,
    numbers,
    range: { global: sizes, offset: offset.value },
  });
  first.range.local = local.field ? local.value : guess.guessLocal(kernel, first, device);
  // CUDA's kernels expect whole blocks, and guard against the threads that are left over.
  if (kernel.isCuda && !global.field) {
    const block = local.value ?? guess.guessBlock(kernel, body, sizes.length);
    first.range = {
      global: sizes.map(
        (size, axis) => Math.ceil(size / (block.at(axis) ?? 1)) * (block.at(axis) ?? 1),
      ),
      local: block,
    };
  }
  const isOpen = !global.field || args.some(({ field }) => !field);
  const isSound = [global, local, offset].every(
    ({ value }) => !value || value.length === sizes.length,
  );
  const fit =
    outline && outlined && isOpen && isSound
      ? (context.fit ?? fitLaunch)({
          ...{ outline, outlined, kernel, device, launch: { ...first, numbers } },
          isTyped: { global: !!global.field, local: !!local.field },
          typed: new Map(
            args
              .filter(({ field, tail }) => field ?? tail)
              .map((arg) => [arg.info.name, typedForFit(arg, context)]),
          ),
        })
      : undefined;
  const launch = fit ? { body, range: fit.range, numbers: fit.numbers, chosen: fit.chosen } : first;
  return {
    kernel,
    doubt: fit?.doubt,
    global: global.field ?? guessed(launch.range.global.join('x')),
    grid: grid.field ?? gridOf(launch.range, !global.field),
    local: local.field ?? guessed(launch.range.local?.join('x') ?? ''),
    offset: offset.field ?? { text: '', guessed: false },
    options: form.options ?? '',
    args: args.map(({ info, field, tail }) => {
      const filled = field ?? guessArgument(info, launch, device, fit);
      if (!tail) return { info, ...filled };
      const text = filled.text.split(':')[0] + tail;
      return {
        info,
        ...typed(text, (whole) => parseArgument(info, whole)).field,
        text,
        guessed: true,
      };
    }),
  };
}
