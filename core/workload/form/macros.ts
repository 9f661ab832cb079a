/** Sizes, counts and values in the form may be arithmetic on the program's macros: `1M / WPT`. */
import { inputError } from '../../base/errors.ts';
import { suggest } from '../../base/suggest.ts';
import { namesIn, splitOutsideParentheses } from '../file/expression-syntax.ts';
import { Scope } from '../file/scope.ts';
import { QUANTITY } from '../file/sizes.ts';
import { builtinLayout } from '../program/layout.ts';
import type { ArgumentInfo } from '../program/model.ts';

const DEFINED_IN_OPTIONS = /(?:^|\s)-D\s*(\w+)(?:=(\S*))?/g;
const DEFINED_IN_SOURCE = /^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+(.*\S)/gm;
const WHOLE_QUANTITY = new RegExp(`^${QUANTITY.source}$`, 'i');

/** The text of each macro that `-D` sets. */
export function definesIn(options: string): Map<string, string> {
  return new Map(
    Array.from(options.matchAll(DEFINED_IN_OPTIONS), ([, name, value = '1']) => [name, value]),
  );
}

export function withoutComments(source: string): string {
  return source.replace(/"(?:\\.|[^"\\\n])*"|\/\/.*|\/\*[^]*?\*\//g, ' ');
}

export class Macros {
  /** Several texts where the source defines it in several ways, and only the compiler knows which. */
  private readonly texts = new Map<string, Set<string>>();
  private readonly beingWorkedOut = new Set<string>();

  /** Each is defined in `scope`, whose other names it may use. */
  constructor(
    options: string,
    source: string,
    private readonly scope = new Scope(),
  ) {
    for (const [, name, text] of withoutComments(source).matchAll(DEFINED_IN_SOURCE))
      this.texts.set(name, (this.texts.get(name) ?? new Set<string>()).add(text));
    for (const [name, text] of definesIn(options)) this.texts.set(name, new Set([text]));
    for (const name of this.texts.keys()) this.scope.define(name, () => this.valueOf(name));
  }

  has(name: string): boolean {
    return this.texts.has(name);
  }

  namesUsedBy(name: string): string[] {
    return [...(this.texts.get(name) ?? [])].flatMap(namesIn);
  }

  /** Those that the text names, and those that they name in turn. */
  behind(text: string): Set<string> {
    const found = new Set(namesIn(this.withTimesSigns(text)).filter((name) => this.has(name)));
    for (const name of found) {
      for (const inner of this.namesUsedBy(name)) if (this.has(inner)) found.add(inner);
    }
    return found;
  }

  valueOf(name: string): number {
    const [text, ...others] = this.texts.get(name) ?? [];
    const hint = `Give it a number in the options: -D ${name}=16.`;
    if (others.length > 0) throw inputError(`The source defines ${name} in several ways.`, hint);
    if (this.beingWorkedOut.has(name)) throw inputError(`The macro ${name} names itself.`, hint);
    this.beingWorkedOut.add(name);
    try {
      const value = this.scope.number(asArithmetic(text));
      // C divides whole numbers without a remainder.
      return /\d\.|\.\d|\de/i.test(text) || !text.includes('/') ? value : Math.trunc(value);
    } catch (error) {
      if (this.beingWorkedOut.size > 1) throw error;
      throw inputError(`The macro ${name} is "${text}", which gives no number here.`, hint);
    } finally {
      this.beingWorkedOut.delete(name);
    }
  }

  /** One to three sizes, with their arithmetic worked out. Plain ones are left as they are. */
  range(text: string, least = 1): string {
    if (!this.isArithmetic(text)) return text;
    return splitOutsideParentheses(this.withTimesSigns(text), ',×')
      .map((size) => this.whole(size, least))
      .join('x');
  }

  /** Likewise an argument's count, size or value. Its type and its contents are left alone. */
  argument({ kind }: ArgumentInfo, text: string): string {
    if (kind === 'sampler' || kind === 'queue') return text;
    const parts = splitOutsideParentheses(text, ':');
    const isTyped = parts.length > 1 && (parts[0] === 'local' || builtinLayout(parts[0]));
    const at = isTyped ? 1 : 0;
    const part = parts[at];
    if (/^[@[{]/.test(parts[0]) || /^[@[{]|^random\(/.test(part)) return text;
    const isValue = kind === 'value' || (kind === 'unknown' && parts.length === at + 1);
    if (isValue && parts[0] !== 'local') {
      if (this.behind(part).size === 0) return text;
      const lanes = splitOutsideParentheses(part, ',');
      return parts.with(at, lanes.map((lane) => this.number(lane)).join(',')).join(':');
    }
    if (!this.isArithmetic(part)) return text;
    const count = () => String(this.whole(this.withTimesSigns(part).replaceAll('×', '*'), 1));
    return parts.with(at, kind === 'image' ? this.range(part) : count()).join(':');
  }

  private isArithmetic(text: string): boolean {
    return /[/%(]|[^e][+-]|device\./i.test(text) || this.behind(text).size > 0;
  }

  /** `TILExTILE` and `N/2 x 16` have an x between sizes, and `BLOCK_x` has none. */
  private withTimesSigns(text: string): string {
    const isOperand = (part: string) => part === '' || this.has(part) || WHOLE_QUANTITY.test(part);
    return text.replace(/[\w.]+/g, (word) =>
      !this.has(word) && word.split('x').every(isOperand) ? word.replaceAll('x', '×') : word,
    );
  }

  private number(text: string): number {
    const unknown = namesIn(text).find((name) => !this.scope.hasNumber(name));
    if (unknown === undefined) return this.scope.number(text);
    const hint =
      suggest(unknown, this.texts.keys()) ?? `Define it in the options: -D ${unknown}=16.`;
    throw inputError(`There is no macro "${unknown}".`, hint);
  }

  private whole(text: string, least: number): number {
    this.number(text);
    return this.scope.whole(text, least);
  }
}

/** A macro's text without what C has and a workload's arithmetic lacks. */
export function asArithmetic(text: string): string {
  return text
    .replace(/\b0x[\da-f]+/gi, (digits) => String(Number(digits)))
    .replace(/(?<![\w.])([\d.]+(?:e[+-]?\d+)?)[ulf]+\b/gi, '$1')
    .replace(/^\(?\s*(\w+)\s*<<\s*(\w+)\s*\)?$/, '$1 * pow(2, $2)');
}
