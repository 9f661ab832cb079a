/**
 * Finds the pointers that a kernel never stores through. Each use of a pointer must be one of a few
 * that are known to be harmless; with any other, the answer is no.
 */
import { DIRECTIVE, isName, separators, type Definition, type Outline } from './outline.ts';

const ASSIGNMENT = /^(?:<<|>>|[-+*/%&|^])?=$/;
/** What may follow a value that is only loaded. */
const AFTER_LOAD = /^(?:[-+*/%&|^<>)\];,?:}]|<<|>>|&&|\|\||[<>=!]=)$/;
const LOADING_BUILT_IN = /^(?:vloada?(?:_half)?\d*|prefetch|read_image\w+|get_image_\w+|sizeof)$/;
const COPY_FROM_SECOND = /^async_work_group_(?:strided_)?copy$/;
const LEADS_EXPRESSION = new Set(['return', 'else', 'do', 'sizeof']);
const TESTS = new Set(['if', 'while', 'for']);
const STATEMENT_EDGES = new Set([';', '{', '}']);
const DEEPEST_CALLS = 32;

/** The names that may be arrays inside an element. They turn into pointers without a `&`. */
function arrayMembers({ tokens, partner, macros }: Outline): Set<string> {
  const declarations = [...macros.values()];
  for (const [at, token] of tokens.entries()) {
    if (token !== 'struct' && token !== 'union') continue;
    let open = at + 1;
    while (isName(tokens[open]) || tokens[open] === '(') open = (partner.get(open) ?? open) + 1;
    if (tokens[open] === '{') declarations.push(tokens.slice(open, partner.get(open)));
  }
  return new Set(declarations.flatMap((words) => words.filter((_, at) => words[at + 1] === '[')));
}

function namesArrayType({ tokens, partner }: Outline, typedef: number): boolean {
  let at = typedef;
  while (at < tokens.length && tokens[at] !== ';' && tokens[at] !== '[')
    at = Math.max(partner.get(at) ?? at, at) + 1;
  return tokens[at] === '[';
}

/** With pointers to arrays, or with assembly, what looks like a load need not be one. */
function defiesReading(outline: Outline): boolean {
  const { tokens, macros, hasIncludes } = outline;
  const text = [tokens, ...macros.values()].map((words) => words.join(' ')).join(' ; ');
  return (
    hasIncludes ||
    /\( \*(?: \w+)* \) \[|\b_*asm_*\b/.test(text) ||
    [...macros.values()].some((words) => words.includes('typedef') && words.includes('[')) ||
    tokens.some((token, at) => token === 'typedef' && namesArrayType(outline, at))
  );
}

/** One pointer, and the variables that it flows into, in the body of one function. */
class Flow {
  private readonly names: Set<string>;

  constructor(
    private readonly source: ReadOnlyFinder,
    private readonly body: Definition,
    name: string,
  ) {
    this.names = new Set([name]);
  }

  onlyLoads(): boolean {
    const { tokens, macros } = this.source.outline;
    // The set grows as it is walked.
    for (const name of this.names) {
      if (macros.has(name)) return false;
      for (let at = this.body.open; at < this.body.close; at++) {
        if (this.source.wordsOfMacro(tokens[at]).some((word) => word === name || word === '##'))
          return false;
        if (tokens[at] !== name || tokens[at - 1] === '.' || tokens[at - 1] === '->') continue;
        if (!this.isClearOfMacros(at) || !this.isHarmlessPointer(at, at)) return false;
      }
    }
    return true;
  }

  /** No macro takes it as an argument, and none in its statement could store or take an address. */
  private isClearOfMacros(use: number): boolean {
    const { tokens, partner, macros } = this.source.outline;
    let at = use;
    while (!STATEMENT_EDGES.has(tokens[at - 1])) at--;
    for (; !STATEMENT_EDGES.has(tokens[at]); at++) {
      if (!macros.has(tokens[at])) continue;
      const words = this.source.wordsOfMacro(tokens[at]);
      if (words.some((word) => ASSIGNMENT.test(word) || /^(&|\+\+|--)$/.test(word))) return false;
      if (words[0] === '*' || words.at(-1) === '*') return false;
      if (tokens[at + 1] === '(' && at < use && use < (partner.get(at + 1) ?? 0)) return false;
    }
    return true;
  }

  /** Whether the bracket at `open` belongs to a call or a statement, and so is not just a group. */
  private isOwned(open: number): boolean {
    const owner = this.source.outline.tokens[open - 1];
    return isName(owner) && !LEADS_EXPRESSION.has(owner);
  }

  /** Steps back over casts, such as `(global float *)`. */
  private beforeCasts(first: number): number {
    const { tokens, partner } = this.source.outline;
    while (tokens[first - 1] === ')' && !this.isOwned(partner.get(first - 1) ?? 0))
      first = partner.get(first - 1) ?? 0;
    return first;
  }

  /** The tokens from `first` to `last` have a value that may point into the memory. */
  private isHarmlessPointer(first: number, last: number): boolean {
    const { tokens, partner } = this.source.outline;
    if (tokens[last + 1] === '[') return this.isLoaded(first, partner.get(last + 1) ?? 0);
    if (tokens[last + 1] === '->') return this.isLoaded(first, last);
    if (tokens[last + 1] === '++' || tokens[last + 1] === '--') last++;
    if (tokens[first - 1] === '++' || tokens[first - 1] === '--') first--;
    first = this.beforeCasts(first);
    if (tokens[first - 1] === '*') {
      const isDeclared = this.isOwned(first - 1);
      return (isDeclared && first === last) || this.isLoaded(first - 1, last);
    }
    // A pointer to the pointer, or arithmetic on an address.
    if (tokens[first - 1] === '&') return false;
    return this.goesNowhere(first, last);
  }

  /** Follows the whole expression around a pointer to where its value goes. */
  private goesNowhere(first: number, last: number): boolean {
    const { tokens, partner } = this.source.outline;
    let edge = first - 1;
    while (!/^[([,;{}#]$|^return$/.test(tokens[edge]) && !ASSIGNMENT.test(tokens[edge]))
      edge = (partner.get(edge) ?? edge) - 1;
    while (tokens[edge] === DIRECTIVE && /^[#;{}]$/.test(tokens[edge - 1])) edge--;
    if (STATEMENT_EDGES.has(tokens[edge])) return tokens[edge] !== '{' || this.opensBlock(edge);
    if (/^(\[|#|return)$/.test(tokens[edge])) return false;
    // An assignment has a value too.
    if (ASSIGNMENT.test(tokens[edge]))
      return this.flowsInto(edge - 1) && this.goesNowhere(edge - 1, last);

    let open = edge;
    while (!/^[([{;]$/.test(tokens[open])) open = (partner.get(open) ?? open) - 1;
    if (tokens[open] === ';') return true;
    if (tokens[open] !== '(') return false;
    if (!this.isOwned(open)) return this.isHarmlessPointer(open, partner.get(open) ?? last);
    const callee = tokens[open - 1];
    if (TESTS.has(callee)) return true;
    const edges = separators(this.source.outline, open);
    return this.source.onlyLoads(callee, edges.indexOf(edge), edges.length - 1);
  }

  /** A brace can also open a list of values. */
  private opensBlock(brace: number): boolean {
    const { tokens, partner } = this.source.outline;
    const before = tokens[brace - 1];
    if (before === ')') return this.isOwned(partner.get(brace - 1) ?? 0);
    return before === ';' || before === '}' || before === 'else' || before === 'do';
  }

  /** Only a plain variable of this function can be followed further. */
  private flowsInto(target: number): boolean {
    const { tokens } = this.source.outline;
    const isDeclaredAt = (at: number): boolean =>
      tokens[at] === tokens[target] && this.isOwned(tokens[at - 1] === '*' ? at - 1 : at);
    const isStored = tokens[target - 1] === '*' && !isDeclaredAt(target);
    if (!isName(tokens[target]) || isStored || /^(\.|->)$/.test(tokens[target - 1])) return false;
    let isLocal = this.body.parameters.some((words) => words.at(-1) === tokens[target]);
    for (let at = this.body.open; at <= target && !isLocal; at++) isLocal = isDeclaredAt(at);
    this.names.add(tokens[target]);
    return isLocal;
  }

  /** The tokens from `first` to `last`, with the members that follow, name a part of the memory. */
  private isLoaded(first: number, last: number): boolean {
    const { tokens, partner, macros } = this.source.outline;
    while (tokens[last + 1] === '.' || tokens[last + 1] === '->') {
      last += 2;
      if (this.source.arrayMembers.has(tokens[last]) || macros.has(tokens[last])) return false;
    }
    const [before, after] = [tokens[first - 1], tokens[last + 1]];
    if (before === '(' && partner.get(first - 1) === last + 1 && !this.isOwned(first - 1))
      return this.isLoaded(first - 1, last + 1);
    if (before === '&' && !/^[\w\]]/.test(tokens[first - 2]))
      return this.isHarmlessPointer(first - 1, last);
    if (before === '&' && LEADS_EXPRESSION.has(tokens[first - 2])) return false;
    const isChanged = before === '++' || before === '--' || before === DIRECTIVE;
    return !isChanged && !this.isOwned(first) && AFTER_LOAD.test(after);
  }
}

export class ReadOnlyFinder {
  readonly arrayMembers: Set<string>;
  private readonly isReadable: boolean;
  private readonly macroWords = new Map<string, string[]>();
  private readonly answers = new Map<string, boolean>();
  private depth = 0;

  constructor(readonly outline: Outline) {
    this.arrayMembers = arrayMembers(outline);
    this.isReadable = !defiesReading(outline);
  }

  /** Whether the function, given `count` arguments, never stores through the one at `index`. */
  onlyLoads(name: string, index: number, count: number): boolean {
    const { functions, macros } = this.outline;
    if (macros.has(name)) return false;
    const definitions = functions.get(name);
    if (!definitions)
      return LOADING_BUILT_IN.test(name) || (COPY_FROM_SECOND.test(name) && index === 1);
    const key = `${name} ${index} ${count}`;
    if (!this.answers.has(key) && this.depth < DEEPEST_CALLS) {
      // A function that calls itself finds a no.
      this.answers.set(key, false);
      this.depth++;
      const answer = definitions.every(
        (each) => each.parameters.length === count && this.onlyLoadsIn(each, index),
      );
      this.depth--;
      this.answers.set(key, answer);
    }
    return this.answers.get(key) ?? false;
  }

  /** The tokens of a macro, and of those that it uses. None for any other token. */
  wordsOfMacro(name: string): string[] {
    const { macros } = this.outline;
    let words = macros.has(name) ? this.macroWords.get(name) : [];
    if (!words) {
      const used = new Set([name]);
      for (const each of used) for (const word of macros.get(each) ?? []) used.add(word);
      words = [...used].flatMap((each) => macros.get(each) ?? []);
      this.macroWords.set(name, words);
    }
    return words;
  }

  private onlyLoadsIn(definition: Definition, index: number): boolean {
    const { parameters } = definition;
    // A directive or a macro in the list could move the parameters that follow it.
    const mayMove = (word: string): boolean =>
      word === DIRECTIVE || this.wordsOfMacro(word).includes(',');
    const name = parameters.at(index)?.at(-1) ?? '';
    if (!isName(name) || parameters.flat().some(mayMove)) return false;
    return this.isReadable && new Flow(this, definition, name).onlyLoads();
  }
}
