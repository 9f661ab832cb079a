/** What a failed build lacks that its host program would have given it with `-D` or `-I`. */
import type { Diagnostic, Missing } from '../../base/errors.ts';

const HEADER =
  /'([^']+)' file not found|(?:cannot|could not) open (?:source )?file "([^"]+)"|^(.+): No such file or directory/;
const NAME = /undeclared identifier '(\w+)'|identifier "(\w+)" is undefined/;
const TYPE = /unknown type name '(\w+)'/;
const LIKE_A_MACRO = /^_*[A-Z][A-Z\d_]*$/;
/** These are of a later OpenCL C or an extension, and no `-D` mends that. */
const OF_OPENCL = /^(CLK?_|cl_|atomic_|memory_|image\d|queue_t|clk_|ndrange_t|half|double)/;
const NAMES_A_TYPE = /(^|_)(T|\w*TYPE|REAL|FP|FLOAT|DATA)\d*$/i;

export interface Lack {
  name: string;
  kind: 'header' | 'macro' | 'type';
  /** Only a definition nearby can show that it is no slip of the pen. */
  isDoubtful: boolean;
}

export function lacksIn(diagnostics: Diagnostic[]): Lack[] {
  const lacks = new Map<string, Lack>();
  for (const { severity, message } of diagnostics) {
    const [header, macro, type] = [HEADER, NAME, TYPE].map((pattern) =>
      pattern.exec(message)?.slice(1).find(Boolean),
    );
    const name = header ?? macro ?? type;
    if (severity !== 'error' || !name || (!header && OF_OPENCL.test(name))) continue;
    const isType = !!type || lacks.get(name)?.kind === 'type' || NAMES_A_TYPE.test(name);
    const isLikely = LIKE_A_MACRO.test(name) || NAMES_A_TYPE.test(name);
    lacks.set(name, {
      name,
      kind: header ? 'header' : isType ? 'type' : 'macro',
      isDoubtful: !isLikely || /did you mean '[A-Z\d_]+'/.test(message),
    });
  }
  // All that a header declares is missing with it.
  const headers = [...lacks.values()].filter(({ kind }) => kind === 'header');
  return headers.length > 0 ? headers : [...lacks.values()];
}

export function optionFor({ kind, name, value }: Missing): string {
  if (kind === 'macro') return `-D ${name}=${value}`;
  return /\s/.test(value) ? `-I "${value}"` : `-I ${value}`;
}

export function withOptionsFor(options: string, missing: Missing[]): string {
  return [options.trim(), ...new Set(missing.map(optionFor))].filter(Boolean).join(' ');
}

export function describeMissing({ kind, name, value, foundIn }: Missing): string {
  if (kind === 'header') return `${name} is not beside the source, but there is one in ${value}.`;
  return foundIn
    ? `${name} is not defined. ${foundIn} makes it ${value}.`
    : `${name} is not defined, and ${value} is only a guess.`;
}
