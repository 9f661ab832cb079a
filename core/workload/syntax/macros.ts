/** The macros of a device's compiler that can change what a program says. */

/** Each macro's expansion, or null where the device's compiler does not define it. */
export type DeviceMacros = Record<string, string | null>;

const DIRECTIVE = /^[ \t]*#[ \t]*(if|elif|ifdef|ifndef|define)\b(.*)/gm;
const NAME = /\b[A-Za-z_]\w*/g;
const PREDEFINED = /\b__[A-Z][A-Z_\d]*__\b/g;
const OPERATORS = /^(defined|__has_\w+|__(FILE|LINE|VA_ARGS|VA_OPT|COUNTER|DATE|TIME)__)$/;

/** The names that conditions test, also through other macros. */
export function macrosToAsk(texts: string[]): string[] {
  const text = texts
    .join('\n')
    .replace(/\\\r?\n/g, '')
    .replace(/\/\*[^]*?\*\/|\/\/.*/g, ' ');
  const asked = new Set(text.match(PREDEFINED));
  const expansions = new Map<string, string[]>();
  for (const [, directive, rest] of text.matchAll(DIRECTIVE)) {
    const names: string[] = rest.replace(/__has_\w+\s*\([^)]*\)/g, '').match(NAME) ?? [];
    if (directive !== 'define') names.forEach((name) => asked.add(name));
    else expansions.set(names[0], [...(expansions.get(names[0]) ?? []), ...names.slice(1)]);
  }
  for (const name of asked) expansions.get(name)?.forEach((inner) => asked.add(inner));
  return [...asked].filter((name) => !OPERATORS.test(name)).sort();
}

/** Options that give clang the same macros. */
export function macroOptions(macros: DeviceMacros): string[] {
  return Object.entries(macros).flatMap(([name, expansion]) => {
    if (expansion === null) return [`-U${name}`];
    // PoCL renames built-ins by macros, as `max` to `_cl_max`. Those are left for it to expand.
    const isPlain = !/(?<![\w.])[A-Za-z_]/.test(expansion);
    return [`-U${name}`, `-D${name}=${isPlain ? expansion : name}`];
  });
}
