/**
 * OpenCL C as tokens, with its macros and functions found. Nothing is expanded, and every arm of
 * every `#if` is kept, so what holds for the outline holds however the compiler's own macros are set.
 */

const COMMENT_OR_QUOTE = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\/\/.*|\/\*[^]*?(?:\*\/|$)/g;
const TOKEN =
  /[A-Za-z_]\w*|\.?\d(?:[eEpP][+-]|[\w.])*|->|\+\+|--|&&|\|\||##|(?:<<|>>|[-+*/%&|^!=<>])=?|\S/g;
const OPTION_DEFINITION = /(?<!\S)"?-D\s*(\w+(?:\([^)]*\))?)(?:=((?:"[^"]*"|\S)*))?/g;
const CLOSERS = new Map(Object.entries({ '(': ')', '[': ']', '{': '}' }));

/** Stands for a directive, across which nothing can be read with certainty. */
export const DIRECTIVE = '#';

export interface Definition {
  parameters: string[][];
  /** The places of its braces. */
  open: number;
  close: number;
}

export interface Outline {
  tokens: string[];
  /** For each bracket, the place of its partner. */
  partner: Map<number, number>;
  /** The tokens of all of a macro's definitions. */
  macros: Map<string, string[]>;
  functions: Map<string, Definition[]>;
  /** It includes files, which may hold anything. */
  hasIncludes: boolean;
}

export function isName(token = ''): boolean {
  return /^[A-Za-z_]/.test(token);
}

function tokensOf(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

function pairBrackets(tokens: string[]): Map<number, number> | null {
  const partner = new Map<number, number>();
  const open: number[] = [];
  for (const [at, token] of tokens.entries()) {
    if (CLOSERS.has(token)) open.push(at);
    if (!')]}'.includes(token)) continue;
    const opener = open.pop();
    if (opener === undefined || CLOSERS.get(tokens[opener]) !== token) return null;
    partner.set(opener, at).set(at, opener);
  }
  return open.length === 0 ? partner : null;
}

/** The places of the commas directly inside the bracket at `open`, between it and its partner. */
export function separators({ tokens, partner }: Outline, open: number): number[] {
  const places = [open];
  const close = partner.get(open) ?? open;
  for (let at = open + 1; at < close; at = (partner.get(at) ?? at) + 1)
    if (tokens[at] === ',') places.push(at);
  return [...places, close];
}

function findFunctions(outline: Outline): void {
  const { tokens, partner, functions } = outline;
  for (let at = 0; at < tokens.length; at = (partner.get(at) ?? at) + 1) {
    if (tokens[at] !== '{' || tokens[at - 1] !== ')') continue;
    const list = partner.get(at - 1) ?? 0;
    const edges = separators(outline, list);
    const parameters = edges.slice(1).map((end, index) => tokens.slice(edges[index] + 1, end));
    const definition = { parameters, open: at, close: partner.get(at) ?? at };
    functions.set(tokens[list - 1], [...(functions.get(tokens[list - 1]) ?? []), definition]);
  }
}

/** Null where the brackets of the text, or of a macro, do not pair up. */
export function outlineOf(source: string, options: string): Outline | null {
  const macros = new Map<string, string[]>();
  let hasIncludes = /(?<!\S)-include/.test(options);
  const define = (head: string, body: string): void => {
    const [name] = tokensOf(head);
    macros.set(name, [...(macros.get(name) ?? []), ...tokensOf(body)]);
  };
  for (const [, head, body = ''] of options.matchAll(OPTION_DEFINITION))
    define(head, body.replaceAll('"', ''));

  const code = source
    .replace(/\\\r?\n/g, '')
    .replace(COMMENT_OR_QUOTE, (text) => (text.startsWith('/') ? ' ' : ' 0 '))
    .replace(/^[^\S\n]*#[^\S\n]*(\w*)(.*)/gm, (_line, directive: string, rest: string) => {
      const [, head, body] = /^\s*(\w+(?:\([^)]*\))?)(.*)/.exec(rest) ?? [];
      if (directive === 'define' && head) define(head, body);
      hasIncludes ||= /^(include|import)/.test(directive);
      return DIRECTIVE;
    });
  const tokens = tokensOf(code);
  const partner = pairBrackets(tokens);
  if (!partner || ![...macros.values()].every(pairBrackets)) return null;
  const outline = { tokens, partner, macros, functions: new Map(), hasIncludes };
  findFunctions(outline);
  return outline;
}

/** The type that every `typedef TYPE name;` of the source gives the name, followed to its end. */
export function underlyingType({ tokens, macros }: Outline, name: string): string {
  const meanings = new Map<string, Set<string>>();
  for (const [at, token] of tokens.entries()) {
    if (token !== 'typedef') continue;
    const words = tokens.slice(at + 1, tokens.indexOf(';', at));
    const alias = words.pop() ?? '';
    meanings.set(alias, (meanings.get(alias) ?? new Set<string>()).add(words.join(' ')));
  }
  let type = name;
  for (let meaning = meanings.get(type); meaning?.size === 1; meaning = meanings.get(type)) {
    meanings.delete(type);
    [type] = meaning;
  }
  return macros.has(type) ? name : type;
}
