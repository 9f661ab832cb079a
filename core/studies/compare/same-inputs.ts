/** Each version of a kernel would get guesses of its own. A comparison needs one set for all. */
import { argumentKeys, noSuchArgument } from '../../workload/file/kernel-step.ts';
import { parseRange, parseSize, QUANTITY } from '../../workload/file/sizes.ts';
import type { FilledArgument, FilledForm } from '../../workload/form/fill.ts';
import type { KernelForm } from '../../workload/form/target.ts';
import { builtinLayout } from '../../workload/program/layout.ts';
import { kernelNamed, plainNameOf } from '../../workload/program/names.ts';
import type { ArgumentInfo, KernelInfo } from '../../workload/program/model.ts';

export interface FormVersion {
  form: KernelForm;
  kernels: KernelInfo[];
  fill(form: KernelForm): FilledForm;
}

export interface AlignedForm {
  /** With nothing left to guess. */
  form: KernelForm;
  /** Its own name for each of the first version's arguments that it has. */
  names: Map<string, string>;
}

type Texts = Record<string, string>;

const PLAIN_COUNT = new RegExp(`^(${QUANTITY.source}[x×*]?)+$`, 'i');
/** A version that needs this many times the elements does several in each work-item. A border needs less. */
const COARSER = 1.9;
const MOST_COARSENING = 64;

/** By name, and then what is left of each kind in order, where as many are left on both sides. */
function pairArguments(first: KernelInfo, other: KernelInfo): Map<string, string> {
  const isIn = (kernel: KernelInfo) => (arg: ArgumentInfo) =>
    kernel.args.some(({ name, kind }) => name === arg.name && kind === arg.kind);
  const names = new Map(first.args.filter(isIn(other)).map(({ name }) => [name, name]));
  for (const kind of new Set(first.args.map((arg) => arg.kind))) {
    const gone = first.args.filter((arg) => arg.kind === kind && !isIn(other)(arg));
    const come = other.args.filter((arg) => arg.kind === kind && !isIn(first)(arg));
    if (gone.length === come.length) gone.forEach(({ name }, at) => names.set(name, come[at].name));
  }
  return names;
}

/** How many elements of one buffer an element of another holds: 4 from `float` to `float4`. */
function widening(from: ArgumentInfo, to: ArgumentInfo): number {
  const [narrow, wide] = [from, to].map(({ typeName }) => builtinLayout(typeName));
  const isAlike =
    narrow?.kind === 'vector' && wide?.kind === 'vector' && narrow.scalar === wide.scalar;
  return from.kind === 'buffer' && isAlike ? wide.bytes / narrow.bytes : 1;
}

/** The same bytes, counted in the other argument's elements. */
function converted(text: string, from: ArgumentInfo, to: ArgumentInfo): string {
  const factor = widening(from, to);
  if (factor === 1) return text;
  return text.replace(/^[\d(][^:]*/, (count) =>
    PLAIN_COUNT.test(count) ? String(Math.ceil(parseSize(count) / factor)) : `(${count})/${factor}`,
  );
}

function guessedCount({ info, guessed, text }: FilledArgument): number {
  return guessed && info.kind === 'buffer' ? parseInt(text) : NaN;
}

function typedFor({ args = {} }: KernelForm, kernel: KernelInfo): Texts {
  return Object.fromEntries(
    kernel.args.flatMap((info, index) => {
      const key = argumentKeys(info, index).find((each) => args[each]?.trim());
      return key === undefined ? [] : [[info.name, args[key]]];
    }),
  );
}

function pinned({ kernel, global, local, offset, options, args }: FilledForm): KernelForm {
  return {
    kernel: kernel.name,
    global: global.text,
    local: local.text || 'driver',
    offset: offset.text,
    options,
    args: Object.fromEntries(args.map(({ info, text }) => [info.name, text])),
  };
}

/** One version beside the first. */
class Rival {
  readonly kernel: KernelInfo;
  readonly names: Map<string, string>;
  readonly typed: Texts;
  /** The arguments that hold inputs: the first version's, with this one's. */
  readonly pairs: [ArgumentInfo, ArgumentInfo][];

  constructor(
    private readonly version: FormVersion,
    first: KernelInfo,
  ) {
    const { form, kernels } = version;
    const kernel =
      form.kernel ||
      (kernelNamed(kernels, first.name) ?? kernelNamed(kernels, plainNameOf(first.name)))?.name;
    this.kernel = version.fill({ ...form, kernel, args: {} }).kernel;
    this.names = pairArguments(first, this.kernel);
    this.typed = typedFor(form, this.kernel);
    this.pairs = first.args.flatMap((from): [ArgumentInfo, ArgumentInfo][] => {
      const to = this.kernel.args.find(({ name }) => name === this.names.get(from.name));
      return to && from.kind !== 'local' ? [[from, to]] : [];
    });
  }

  /** With the first version's inputs, but for those that `isLeftOpen` leaves to be guessed. */
  fill(
    first: FilledForm,
    firstTyped: Texts,
    global: string | undefined,
    isLeftOpen: (field: FilledArgument) => boolean = () => false,
  ): FilledForm {
    const args = { ...this.typed };
    for (const [from, to] of this.pairs) {
      const field = first.args[first.kernel.args.indexOf(from)];
      const isOwn = Object.hasOwn(args, to.name) && args[to.name] !== firstTyped[from.name];
      if (!isOwn) args[to.name] = isLeftOpen(field) ? '' : converted(field.text, from, to);
    }
    return this.version.fill({ ...this.version.form, kernel: this.kernel.name, global, args });
  }

  /** For each guessed buffer of the first version: how many of its elements this one seems to use. */
  needs(first: FilledForm, firstTyped: Texts, global: string | undefined): Map<string, number> {
    const isGuessed = (field: FilledArgument): boolean => guessedCount(field) > 0;
    const { args } = this.fill(first, firstTyped, global, isGuessed);
    return new Map(
      this.pairs.flatMap(([from, to]): [string, number][] => {
        const count = guessedCount(args[this.kernel.args.indexOf(to)]) * widening(from, to);
        return count > 0 ? [[from.name, count]] : [];
      }),
    );
  }

  /** The first version's range, narrowed where each work-item takes several elements. */
  globalAfter(first: FilledForm, firstTyped: Texts): string | undefined {
    const { global: typed, grid } = this.version.form;
    if (typed?.trim() || grid?.trim() || first.global.error) return typed;
    const sizes = parseRange(first.global.text);
    const own = this.fill(first, firstTyped, undefined).global;
    if (parseRange(own.text).length !== sizes.length) return own.text;
    const overruns = (global: string): boolean => {
      const needs = this.needs(first, firstTyped, global);
      return first.args.some(
        (field) => (needs.get(field.info.name) ?? 0) >= guessedCount(field) * COARSER,
      );
    };
    for (let factor = 1; factor <= MOST_COARSENING && sizes[0] % factor === 0; factor *= 2) {
      const global = [sizes[0] / factor, ...sizes.slice(1)].join('x');
      if (!overruns(global)) return global;
    }
    return first.global.text;
  }
}

/**
 * What was typed for an argument in one version holds for all that have it and say nothing else.
 * The rest is guessed for the first, with buffers large enough for every version.
 */
export function alignForms([base, ...others]: FormVersion[]): {
  aligned: AlignedForm[];
  /** The first version, with its guesses marked. */
  first: FilledForm;
} {
  const { kernel } = base.fill({ ...base.form, args: {} });
  const rivals = others.map((version) => new Rival(version, kernel));
  const legal = [kernel, ...rivals.map((rival) => rival.kernel)].flatMap(({ args }) =>
    args.flatMap(argumentKeys),
  );
  const keys = [base, ...others].flatMap(({ form }) => Object.keys(form.args ?? {}));
  const stray = keys.find((key) => !legal.includes(key));
  if (stray !== undefined) throw noSuchArgument(kernel.name, stray, kernel.args);

  const typed = typedFor(base.form, kernel);
  for (const rival of rivals)
    for (const [from, to] of rival.pairs)
      if (!Object.hasOwn(typed, from.name) && Object.hasOwn(rival.typed, to.name))
        typed[from.name] = converted(rival.typed[to.name], to, from);

  const guessed = base.fill({ ...base.form, args: typed });
  const globals = rivals.map((rival) => rival.globalAfter(guessed, typed));
  const needs = rivals.map((rival, at) => rival.needs(guessed, typed, globals[at]));
  const args = guessed.args.map((field) => {
    const most = Math.max(0, ...needs.map((each) => each.get(field.info.name) ?? 0));
    const isShort = most > guessedCount(field);
    return isShort ? { ...field, text: field.text.replace(/^\d+/, String(most)) } : field;
  });
  const first = { ...guessed, args };
  const aligned = [
    { form: pinned(first), names: pairArguments(kernel, kernel) },
    ...rivals.map((rival, at) => ({
      form: pinned(rival.fill(first, typed, globals[at])),
      names: rival.names,
    })),
  ];
  return { aligned, first };
}
