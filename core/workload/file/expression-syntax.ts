import { inputError } from '../../base/errors.ts';
import { WORKLOAD_LIMITS } from '../plan/limits.ts';
import { QUANTITY, valueOfQuantity } from './sizes.ts';

/** Loosest first, as in C. */
const PRECEDENCE = [
  ['||'],
  ['&&'],
  ['==', '!='],
  ['<', '<=', '>', '>='],
  ['+', '-'],
  ['*', '/', '%'],
] as const;
export type Operator = (typeof PRECEDENCE)[number][number];

export type Expression =
  | { kind: 'number'; value: number }
  | { kind: 'name'; name: string }
  | { kind: 'call'; name: string; args: Expression[] }
  | { kind: 'binary'; operator: Operator; left: Expression; right: Expression }
  | { kind: 'choice'; condition: Expression; ifTrue: Expression; ifFalse: Expression };

const TOKEN = new RegExp(`${QUANTITY.source}|[a-z_][\\w.]*|[<>=!]=|&&|\\|\\||\\S`, 'gi');
const ZERO: Expression = { kind: 'number', value: 0 };

export function parseExpression(text: string): Expression {
  const limit = WORKLOAD_LIMITS.expressionCharacters;
  if (text.length > limit) throw inputError(`An expression may have at most ${limit} characters.`);
  const tokens: string[] = text.match(TOKEN) ?? [];
  let at = 0;

  function unexpected(wanted: string): never {
    const found = at < tokens.length ? `"${tokens[at]}"` : 'the end';
    throw inputError(`In "${text}", expected ${wanted} and found ${found}.`);
  }
  function take(token: string): boolean {
    if (tokens[at] !== token) return false;
    at++;
    return true;
  }
  function expect(token: string): void {
    if (!take(token)) unexpected(`"${token}"`);
  }

  function operand(): Expression {
    if (take('-')) return { kind: 'binary', operator: '-', left: ZERO, right: operand() };
    if (take('!')) return { kind: 'binary', operator: '==', left: ZERO, right: operand() };
    if (take('(')) {
      const inner = choice();
      expect(')');
      return inner;
    }
    const token = tokens.at(at) ?? '';
    if (/^\.?\d/.test(token)) return { kind: 'number', value: valueOfQuantity(tokens[at++]) };
    if (!/^[a-z_]/i.test(token)) unexpected('a number or a name');
    at++;
    if (!take('(')) return { kind: 'name', name: token };
    const args = [choice()];
    while (take(',')) args.push(choice());
    expect(')');
    return { kind: 'call', name: token, args };
  }

  function binary(level: number): Expression {
    if (level === PRECEDENCE.length) return operand();
    let left = binary(level + 1);
    for (;;) {
      const operator = PRECEDENCE[level].find(take);
      if (!operator) return left;
      left = { kind: 'binary', operator, left, right: binary(level + 1) };
    }
  }

  function choice(): Expression {
    const condition = binary(0);
    if (!take('?')) return condition;
    const ifTrue = choice();
    expect(':');
    return { kind: 'choice', condition, ifTrue, ifFalse: choice() };
  }

  const expression = choice();
  if (at < tokens.length) unexpected('an operator');
  return expression;
}

/** The names of values in a text, which need not be well formed. */
export function namesIn(text: string): string[] {
  const tokens: string[] = text.match(TOKEN) ?? [];
  return tokens.filter((token, at) => /^[a-z_]/i.test(token) && tokens[at + 1] !== '(');
}

/** Splits at any of the `separators`, so that `min(a, b)` stays whole. */
export function splitOutsideParentheses(text: string, separators: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const character of text) {
    depth += Number(character === '(') - Number(character === ')');
    if (depth === 0 && separators.includes(character)) parts.push('');
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim());
}
