/**
 * A rough reading of a kernel's text. It only informs guesses, which are marked as such:
 * the kernels and their arguments always come from the compiler.
 */
import type { KernelOutline } from '../dry-run/outline.ts';
import { findKernel } from '../program/find-kernel.ts';
import { parseExpression, type Expression } from '../file/expression-syntax.ts';
import { withoutComments } from './macros.ts';

const CAST = /\(\s*(?:unsigned\s+)?(?:u?int|u?long|u?short|unsigned|size_t)\s*\)/g;
const DEEPEST_ID = 3;

/** The text between the `[` at `open` and its partner. */
function enclosed(text: string, open: number): string {
  let depth = 0;
  for (let at = open; at < text.length; at++) {
    if (text[at] === '[') depth++;
    if (text[at] === ']' && --depth === 0) return text.slice(open + 1, at);
  }
  return '';
}

function arithmetic(text: string): Expression | null {
  const plain = text
    .replace(CAST, '')
    .replace(/\b(\d+)[ul]+\b/gi, '$1')
    .replace(/<<\s*(\d+)/g, (_, bits: string) => `* ${2 ** Number(bits)}`)
    .replace(/>>\s*(\d+)/g, (_, bits: string) => `/ ${2 ** Number(bits)}`);
  try {
    return parseExpression(plain);
  } catch {
    return null;
  }
}

export interface Use {
  /** Null where it is more than plain arithmetic. */
  index: Expression | null;
  assigned: boolean;
}

export class KernelBody {
  readonly text: string;
  readonly source: string;
  private readonly answers = new Map<string, unknown>();

  /** What `outlined` tells needs no scan. */
  constructor(
    source: string,
    kernel: string,
    private readonly outlined?: KernelOutline,
  ) {
    this.source = withoutComments(source);
    const body = findKernel(this.source, kernel).bodies.at(0);
    this.text = body ? this.source.slice(body.open + 1, body.close) : '';
  }

  /** A search asks the same hundreds of times. */
  once<Answer>(question: string, find: () => Answer): Answer {
    if (!this.answers.has(question)) this.answers.set(question, find());
    return this.answers.get(question) as Answer;
  }

  /** How many dimensions its work-item functions ask about; 0 if it calls none. */
  get dimensions(): number {
    if (this.outlined) return this.outlined.dimensions;
    const calls = (this.text || this.source).matchAll(
      /\bget_(?:global|local|group)_id\s*\(\s*([012])/g,
    );
    return Math.max(0, ...Array.from(calls, (call) => Number(call[1]) + 1));
  }

  get usesWorkGroups(): boolean {
    if (this.outlined) return this.outlined.usesWorkGroups;
    return /\b(get_(local|group)_id|get_local_size|(work_group_)?barrier)\s*\(/.test(this.text);
  }

  /** The sizes of its first array in local memory, outermost first. */
  get localArraySizes(): (Expression | null)[] {
    const sizes = /\b(?:__)?local\s+[\w\s]+((?:\[[^\]]+\]\s*)+)/.exec(this.text)?.[1] ?? '';
    return Array.from(sizes.matchAll(/\[([^\]]+)\]/g), ([, size]) => arithmetic(size));
  }

  mentions(name: string): number {
    return this.text.match(new RegExp(`\\b${name}\\b`, 'g'))?.length ?? 0;
  }

  isRecast(name: string): boolean {
    return (
      this.source.includes('extern local') &&
      new RegExp(`\\*\\s*[)>][\\s(]*${name}\\b`).test(this.source)
    );
  }

  /** Each `name[index]`, and each `vload4(index, name)`. */
  usesOf(name: string): Use[] {
    const subscripts = Array.from(
      this.text.matchAll(new RegExp(`\\b${name}\\s*\\[`, 'g')),
      (match) => {
        const open = match.index + match[0].length - 1;
        const index = enclosed(this.text, open);
        const after = this.text.slice(open + index.length + 2);
        return { index: arithmetic(index), assigned: /^(\.\w+)?\s*=(?!=)/.test(after) };
      },
    );
    const vectorCall = new RegExp(
      `\\bv(load|store)(\\d+)\\s*\\((?:[^;]*,)?([^;,]*),\\s*${name}\\s*\\)`,
      'g',
    );
    const vectors = Array.from(this.text.matchAll(vectorCall), ([, verb, lanes, index]) => ({
      index: arithmetic(`((${index}) + 1) * ${lanes} - 1`),
      assigned: verb === 'store',
    }));
    return [...subscripts, ...vectors];
  }

  /** What a variable is first set to, or what a macro stands for. */
  definitionOf(name: string): Expression | null {
    const assignment = new RegExp(`\\b${name}\\s*=(?!=)((?:[^;,()]|\\([^;()]*\\))+|[^;]+)[;,]`);
    const macro = new RegExp(`#\\s*define\\s+${name}[ \\t]+(.+)`);
    const match = assignment.exec(this.text) ?? macro.exec(this.source);
    return match ? arithmetic(match[1]) : null;
  }

  /** The `n` of `for (…; name < n; …)`. */
  loopLimitOf(name: string): Expression | null {
    const match = new RegExp(`;\\s*${name}\\s*<(=?)([^;&|]+)[^;]*;[^;{]*\\)`).exec(this.text);
    return match && arithmetic(match[1] ? `(${match[2]}) + 1` : match[2]);
  }

  loopsFromMinus(name: string): boolean {
    const loop = `\\bfor\\s*\\([^;]*=\\s*-\\s*${name}\\b`;
    return this.once(loop, () => new RegExp(loop).test(this.text));
  }

  /** How many loops run up to one of these names. */
  loopsUpTo(names: string[]): number {
    const limits = this.once('limits', () =>
      Array.from(this.text.matchAll(/\bfor\s*\([^;]*;[^;<]*<([^;]*)/g), ([, limit]) =>
        limit.split(/\W+/),
      ),
    );
    return limits.filter((words) => words.some((word) => names.includes(word))).length;
  }

  /** The dimension whose work-item id is compared with `name`, as in `if (y < rows)`. */
  dimensionGuardedBy(name: string): number | null {
    const guard = new RegExp(
      `(get_global_id\\s*\\(\\s*\\d\\s*\\)|\\w+)\\s*(?:<|>=)\\s*\\(?\\s*${name}\\b`,
      'g',
    );
    for (const [, compared] of this.text.matchAll(guard)) {
      const value = compared.includes('(') ? compared : this.assignedText(compared);
      const dimension = /^[^*]*get_global_id\s*\(\s*([012])[^*]*$/.exec(value)?.[1];
      if (dimension) return Number(dimension);
    }
    return null;
  }

  /** The dimensions of whatever is made from a work-item's place and compared with `name`. */
  dimensionsLimitedBy(name: string): number[] {
    const guard = new RegExp(
      `(\\w+)\\s*[<>]=?\\s*\\(?\\s*${name}\\b|\\b${name}\\s*[<>]=?\\s*(\\w+)`,
      'g',
    );
    const matches = Array.from(this.withoutLoopHeads().matchAll(guard));
    return [...new Set(matches.flatMap(([, left, right]) => this.idsIn(left || right)))];
  }

  /** The names in `if (id >= width * height)`, whose product is the size of the range. */
  factorsOfRange(): string[] {
    return this.once('factors', () => this.findFactors());
  }

  private findFactors(): string[] {
    const guards = this.withoutLoopHeads().matchAll(
      /(\w+)(?:\(0\))?\s*(?:<|>=)[\s(]*(\w+(?:\s*\*\s*\w+)*)/g,
    );
    for (const [, compared, limit] of guards) {
      const product = limit.includes('*') ? limit : this.assignedText(limit).replace(CAST, '');
      const factors = product.split('*').map((factor) => factor.trim());
      const isProduct =
        factors.length > 1 &&
        factors.every((name) => /^[a-z_]\w*$/i.test(name) && !this.definitionOf(name));
      if (isProduct && this.idsIn(compared).length > 0) return factors;
    }
    return [];
  }

  /** A loop's limit is no guard: raising it multiplies the work. */
  private withoutLoopHeads(): string {
    return this.text.replace(CAST, '').replace(/\b(for\s*\([^;]*;[^;]*|while\s*\([^{;]*)/g, '');
  }

  /** The dimension of each id that the text is made from. */
  private idsIn(text: string, depth = 0): number[] {
    // What is loaded at an id is no id, and neither is its row or its column.
    if (/[[/%]/.test(text) || depth > DEEPEST_ID) return [];
    const calls = text.matchAll(/\bget_(?:global|group)_id\b[\s(]*([012])?/g);
    const names = text.match(/\b[a-z_]\w*/gi) ?? [];
    return [
      ...Array.from(calls, ([, dimension = '0']) => Number(dimension)),
      ...names.flatMap((name) => this.idsIn(this.assignedText(name), depth + 1)),
    ];
  }

  private assignedText(name: string): string {
    return new RegExp(`\\b${name}\\s*=(?!=)([^;,]+)`).exec(this.text)?.[1] ?? '';
  }
}
