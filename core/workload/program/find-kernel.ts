/**
 * Finds where a kernel is written. This is a scan and no parser: the compiler checks what is made
 * from it, and the output check catches the rest.
 */

export interface KernelText {
  /** The positions of the two parentheses of each declaration, prototypes included. */
  parameterLists: { open: number; close: number; empty: boolean }[];
  /** The positions of the two braces of each definition; the arms of an `#if` may hold several. */
  bodies: { open: number; close: number }[];
}

const COMMENT_OR_LITERAL =
  /\/\/(?:\\\n|[^\n])*|\/\*[\s\S]*?\*\/|"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/g;
const DIRECTIVE = /^[ \t]*#[ \t]*(\w*)(?:\\\n|[^\n])*/gm;

/** Each conditional directive leaves one of these characters behind, and no source holds them. */
const [IF, ELSE, END_IF] = ['\u0001', '\u0002', '\u0003'];

function markerOf(directive: string): string {
  if (directive.startsWith('if')) return IF;
  if (directive.startsWith('el')) return ELSE;
  return directive === 'endif' ? END_IF : ' ';
}

/** The text with comments, literals and directives blanked, and every position kept. */
function codeOf(text: string): string {
  return text
    .replace(COMMENT_OR_LITERAL, (match) => ' '.repeat(match.length))
    .replace(DIRECTIVE, (match, name: string) => markerOf(name).padEnd(match.length));
}

/** Each arm of a conditional starts from the same depth, since only one of them is compiled. */
function closerOf(code: string, open: number, closer: string): number {
  const depthsAtIf: number[] = [];
  let depth = 0;
  for (let at = open; at < code.length; at++) {
    const character = code[at];
    if (character === code[open]) depth++;
    else if (character === closer && --depth === 0) return at;
    else if (character === IF) depthsAtIf.push(depth);
    else if (character === ELSE) depth = depthsAtIf.at(-1) ?? depth;
    else if (character === END_IF) depthsAtIf.pop();
  }
  return -1;
}

export function findKernel(text: string, name: string): KernelText {
  const code = codeOf(text);
  const found: KernelText = { parameterLists: [], bodies: [] };
  const attribute = String.raw`__attribute__\s*\(\([^;{}]*?\)\)`;
  const header = new RegExp(String.raw`\bvoid\s+(?:${attribute}\s*)*${name}\s*\(`, 'g');
  for (const match of code.matchAll(header)) {
    const open = match.index + match[0].length - 1;
    const close = closerOf(code, open, ')');
    if (close < 0) continue;
    const empty = /^\s*(void)?\s*$/.test(code.slice(open + 1, close));
    found.parameterLists.push({ open, close, empty });

    const next = close + code.slice(close).search(/[;{]/);
    if (code[next] !== '{' || found.bodies.some((body) => body.open === next)) continue;
    const end = closerOf(code, next, '}');
    if (end >= 0) found.bodies.push({ open: next, close: end });
  }
  return found;
}
