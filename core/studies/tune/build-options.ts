/** Edits to a program's build options. */
import type { Configuration } from './model.ts';

/** OpenCL's own, mildest first. Each may change the last bits of a result. */
export const MATH_FLAGS = [
  '-cl-mad-enable',
  '-cl-no-signed-zeros',
  '-cl-denorms-are-zero',
  '-cl-finite-math-only',
  '-cl-unsafe-math-optimizations',
  '-cl-fast-relaxed-math',
];

export const CUDA_MATH_FLAGS = [
  '--ftz=true',
  '--prec-div=false',
  '--prec-sqrt=false',
  '--use_fast_math',
];

/** The options with these macros set, in place of any earlier definition there. */
export function withDefines(options: string, defines: Configuration['defines']): string {
  return Object.entries(defines).reduce((text, [name, value]) => {
    const earlier = new RegExp(String.raw`(^|\s+)-D\s*${name}(=(\{[^}]*\}|\S)*)?(?=\s|$)`, 'g');
    return `${text.replace(earlier, '')} -D${name}=${value}`.trim();
  }, options);
}

function patternOf(flag: string): RegExp {
  const words = flag.split(' ').map((word) => word.replace(/\W/g, '\\$&'));
  return new RegExp(String.raw`(^|\s+)${words.join(String.raw`\s+`)}(?=\s|$)`, 'g');
}

export function hasFlag(options: string, flag: string): boolean {
  return patternOf(flag).test(options);
}

/** The options with `flags`, and without the others among `tried`. */
export function withFlags(
  options: string,
  flags: readonly string[],
  tried: readonly string[],
): string {
  const without = tried
    .filter((flag) => !flags.includes(flag))
    .reduce((text, flag) => text.replace(patternOf(flag), ''), options);
  return [without, ...flags.filter((flag) => !hasFlag(without, flag))].join(' ').trim();
}

/** For each macro whose value has parameters in it, as in `-D TILE={tile}`, that value. */
export function macrosSetByParameters(options: string): Map<string, string> {
  const defined = options.matchAll(/(?:^|\s)-D\s*(\w+)=((?:\{[^}]*\}|\S)*)/g);
  return new Map(
    [...defined].flatMap(([, macro, value]) => (/\{.*\}/.test(value) ? [[macro, value]] : [])),
  );
}

/** The parameter that is the whole of such a value. */
export function soleParameterIn(value = ''): string | undefined {
  return /^\{\s*([A-Za-z_]\w*)\s*\}$/.exec(value)?.[1];
}
