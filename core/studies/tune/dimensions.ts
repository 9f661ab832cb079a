/** Turns what the user asked for into the dimensions of a space, or refuses it. */
import { inputError } from '../../base/errors.ts';
import { suggest } from '../../base/suggest.ts';
import { resolveParameters } from '../../workload/file/parameters.ts';
import { asArithmetic, definesIn, withoutComments } from '../../workload/form/macros.ts';
import {
  CUDA_MATH_FLAGS,
  hasFlag,
  macrosSetByParameters,
  MATH_FLAGS,
  soleParameterIn,
} from './build-options.ts';
import type { Configuration, SpaceFacts, Wishes } from './model.ts';
import type { Setting, Uses } from './uses.ts';
import type { Lists } from './wishes.ts';

export type Dimension = { name: string } & (
  | {
      kind: 'parameter';
      values: number[];
      /** The macro by whose name it was asked for, and which is set with it. */
      macro?: string;
    }
  | { kind: 'define'; values: string[] }
  | { kind: 'flag'; values: boolean[] }
  | { kind: 'local'; values: Configuration['local'][] }
);

export interface Launch {
  kernel: string;
  local: Configuration['local'];
  hasRequiredSize: boolean;
  legalLocals(): Configuration['local'][];
}

export interface Outline extends Pick<SpaceFacts, 'mathFlags' | 'local' | 'present'> {
  dimensions: Dimension[];
  notes: string[];
}

const hasAny = (lists: object = {}): boolean => Object.keys(lists).length > 0;

/** The lists that were asked for, or else the workload's own for the parameters that are not fixed. */
function parameterListsOf(wishes: Wishes, { file, overrides }: Setting): Lists {
  if (hasAny(wishes.parameters) || hasAny(wishes.defines)) return wishes.parameters ?? {};
  if (wishes.locals || hasAny(wishes.flags)) return {};
  return Object.fromEntries(
    Object.entries(file.document.tune?.set ?? {})
      .filter(([name]) => !(Object.hasOwn(overrides, name) && overrides[name].trim()))
      .map(([name, values]) => [name, values.map(String)]),
  );
}

/** Setting such a macro alone would leave the sizes behind, and the kernel would write out of bounds. */
function parameterBehind(macro: string, uses: Uses): string | undefined {
  const value =
    uses.parameters.size > 0 ? macrosSetByParameters(uses.options).get(macro) : undefined;
  if (value === undefined) return uses.parameters.has(macro) ? macro : undefined;
  const sole = soleParameterIn(value);
  const behind = [...uses.parametersBehind([value])];
  if (sole ?? behind.length === 0) return sole;
  throw inputError(
    `The macro ${macro} is ${value}, so it cannot change without ${behind.join(' and ')}.`,
    `Give values for the parameter: ${behind[0]}=A,B,...`,
  );
}

function refuseUnusedMacro(macro: string, uses: Uses): void {
  if (uses.isMacroUsed(macro)) return;
  const words = new Set(withoutComments(uses.source).match(/\b[A-Za-z_]\w*/g));
  const likely = suggest(macro, [...words, ...uses.parameters.keys()]);
  throw inputError(
    `Nothing uses the macro ${macro}, so all its values would give the same kernel.`,
    likely?.startsWith('Did') ? likely : 'Use it in the source, or in a size or a count.',
  );
}

/** The parameters and the macros. They are known before anything has run. */
export function namedDimensions(wishes: Wishes, setting: Setting, uses: Uses): Dimension[] {
  const { file, device, overrides } = setting;
  const { scope } = resolveParameters(file.document, device, overrides);
  const used = uses.usedParameters();
  function parameter(name: string, texts: string[], macro?: string): Dimension {
    if (!uses.parameters.has(name)) {
      const hint = suggest(name, uses.parameters.keys());
      throw inputError(`The workload has no parameter "${name}".`, hint);
    }
    if (!used.has(name) && !(macro && uses.isMacroUsed(macro))) {
      throw inputError(
        `Nothing uses the parameter ${name}, so all its values would give the same run.`,
        `Use it in a size or an argument, or pass it as -D NAME={${name}} to a source that reads NAME.`,
      );
    }
    const values = [...new Set(texts.map((text) => scope.number(asArithmetic(text))))];
    return { kind: 'parameter', name, values, macro };
  }

  const dimensions = [
    ...Object.entries(parameterListsOf(wishes, setting)).map(([name, texts]) =>
      parameter(name, texts),
    ),
    ...Object.entries(wishes.defines ?? {}).map(([name, values]): Dimension => {
      const behind = parameterBehind(name, uses);
      if (behind !== undefined) return parameter(behind, values, name);
      if (setting.program.code.kind !== 'source')
        throw inputError(
          'A binary or SPIR-V program has no macros left to define.',
          'Tune its source.',
        );
      refuseUnusedMacro(name, uses);
      return { kind: 'define', name, values };
    }),
  ];
  const twice = dimensions.find(
    ({ name }, at) => dimensions.findIndex((d) => d.name === name) < at,
  );
  if (!twice) return dimensions;
  throw inputError(
    `The parameter ${twice.name} is given twice, by its own name or by a macro that it sets.`,
    'Put all its values in one list.',
  );
}

function presentOf(dimensions: Dimension[], setting: Setting, launch: Launch): Configuration {
  const { file, device, overrides, program } = setting;
  const { parameters } = resolveParameters(file.document, device, overrides);
  const defined = definesIn(program.options);
  const present: Configuration = { local: launch.local, defines: {}, parameters: {}, flags: [] };
  for (const dimension of dimensions) {
    const { kind, name } = dimension;
    if (kind === 'parameter') present.parameters[name] = parameters[name];
    if (kind === 'parameter' && dimension.macro)
      present.defines[dimension.macro] = String(parameters[name]);
    const text = kind === 'define' ? defined.get(name) : undefined;
    if (text && !/["']/.test(text)) present.defines[name] = text;
    if (kind === 'flag' && hasFlag(program.options, name)) present.flags.push(name);
  }
  return present;
}

/** Adds the flags and the local size, where the user asked for them or for nothing else. */
export function outlineOf(
  named: Dimension[],
  wishes: Wishes,
  { setting, uses, launch }: { setting: Setting; uses: Uses; launch: Launch },
): Outline {
  const { flags = [], locals, legalLocals } = wishes;
  const { code, options } = setting.program;
  const behind = uses.behindLocalSize(launch.kernel);
  const follows = named.some(({ name }) => behind.all.has(name));
  const isNothingAsked = named.length + flags.length === 0 && !locals;
  const isWanted = isNothingAsked || (hasAny(wishes.defines) && !hasAny(wishes.parameters));
  const isBound = follows || behind.binding.length > 0;
  const sweeps = !launch.hasRequiredSize && (legalLocals ?? (isWanted && !isBound && !locals));
  const values = sweeps ? [...(locals ?? []), ...launch.legalLocals()] : locals;

  const dimensions: Dimension[] = [
    ...named,
    ...flags.map((name) => ({ kind: 'flag' as const, name, values: [false, true] })),
  ];
  if (values) {
    const distinct = [...new Map(values.map((local) => [String(local), local])).values()];
    dimensions.push({ kind: 'local', name: 'local', values: distinct });
  }
  const hasMath =
    code.kind === 'source' &&
    /\b(float|double|half)\d*\b/.test(`${withoutComments(uses.source)} ${options}`);
  const mathFlags = setting.kernels.some(({ isCuda }) => isCuda) ? CUDA_MATH_FLAGS : MATH_FLAGS;
  const isHeld = isWanted && isBound && !follows && !values;
  return {
    dimensions,
    mathFlags: isNothingAsked && hasMath ? mathFlags.filter((flag) => !hasFlag(options, flag)) : [],
    local: values ? 'swept' : launch.hasRequiredSize && !follows ? 'required' : 'own',
    present: presentOf(dimensions, setting, launch),
    notes: isHeld
      ? [
          `The local size was kept, because it follows ${behind.binding.join(' and ')}. Give values for that to move them together.`,
        ]
      : [],
  };
}
