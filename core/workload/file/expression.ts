import { inputError } from '../../base/errors.ts';
import type { Expression, Operator } from './expression-syntax.ts';
import { suggest } from '../../base/suggest.ts';

export interface Names {
  valueOf(name: string): number;
  /** The number of elements in a buffer. */
  countOf(memory: string): number;
}

const OPERATORS: Record<Operator, (left: number, right: number) => number | boolean> = {
  '||': (left, right) => left !== 0 || right !== 0,
  '&&': (left, right) => left !== 0 && right !== 0,
  '==': (left, right) => left === right,
  '!=': (left, right) => left !== right,
  '<': (left, right) => left < right,
  '<=': (left, right) => left <= right,
  '>': (left, right) => left > right,
  '>=': (left, right) => left >= right,
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / right,
  '%': (left, right) => left % right,
};

const FUNCTIONS = new Map<string, (...args: number[]) => number>([
  ['min', Math.min],
  ['max', Math.max],
  ['abs', Math.abs],
  ['floor', Math.floor],
  ['ceil', Math.ceil],
  ['round', Math.round],
  ['sqrt', Math.sqrt],
  ['log2', Math.log2],
  ['pow', Math.pow],
  ['roundUp', (value, multiple) => Math.ceil(value / multiple) * multiple],
]);

function call(name: string, args: Expression[], names: Names): number {
  if (name === 'count') {
    if (args.length === 1 && args[0].kind === 'name') return names.countOf(args[0].name);
    throw inputError('count() takes the name of one buffer.');
  }
  const apply = FUNCTIONS.get(name);
  if (!apply) {
    throw inputError(
      `There is no function "${name}".`,
      suggest(name, [...FUNCTIONS.keys(), 'count']),
    );
  }
  if (args.length !== apply.length) {
    throw inputError(`${name}() takes ${apply.length === 1 ? 'one value' : 'two values'}.`);
  }
  return apply(...args.map((arg) => evaluate(arg, names)));
}

export function applyOperator(operator: Operator, left: number, right: number): number {
  return Number(OPERATORS[operator](left, right));
}

export function evaluate(expression: Expression, names: Names): number {
  switch (expression.kind) {
    case 'number':
      return expression.value;
    case 'name':
      return names.valueOf(expression.name);
    case 'call':
      return call(expression.name, expression.args, names);
    case 'binary': {
      const { operator, left, right } = expression;
      return applyOperator(operator, evaluate(left, names), evaluate(right, names));
    }
    case 'choice': {
      const { condition, ifTrue, ifFalse } = expression;
      return evaluate(evaluate(condition, names) === 0 ? ifFalse : ifTrue, names);
    }
  }
}
