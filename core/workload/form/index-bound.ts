import type { NDRange } from '../../trace/model.ts';
import type { Expression } from '../file/expression-syntax.ts';
import { applyOperator } from '../file/expression.ts';
import type { KernelBody } from './kernel-body.ts';

export interface Launch {
  body: KernelBody;
  range: NDRange;
  /** The arguments that are plain numbers. */
  numbers: Map<string, number>;
  /** Those of them that following the kernel has decided, whatever their names suggest. */
  chosen?: Map<string, number>;
}

const DEEPEST_DEFINITION = 8;
/** Stands in for a local size that the driver chooses. */
const LIKELY_LOCAL_SIZE = 64;

function workItemFunction(name: string, dimension: number, range: NDRange): number | undefined {
  const global = range.global.at(dimension) ?? 1;
  const local = range.local?.at(dimension) ?? Math.min(global, LIKELY_LOCAL_SIZE);
  const groups = Math.ceil(global / local);
  return new Map([
    ['get_global_id', global + (range.offset?.at(dimension) ?? 0) - 1],
    ['get_global_size', global],
    ['get_local_id', local - 1],
    ['get_local_size', local],
    ['get_group_id', groups - 1],
    ['get_num_groups', groups],
  ]).get(name);
}

/** The largest value that an index is likely to take. What cannot be followed spans the NDRange. */
export function upperBound(
  expression: Expression | null,
  launch: Launch,
  seen: string[] = [],
): number {
  const unknown = Math.max(...launch.range.global) - 1;
  const bound = (inner: Expression) => upperBound(inner, launch, seen);
  if (!expression) return unknown;

  switch (expression.kind) {
    case 'number':
      return expression.value;
    case 'choice':
      return Math.max(bound(expression.ifTrue), bound(expression.ifFalse));
    case 'name': {
      const { name } = expression;
      const known = launch.numbers.get(name);
      if (known !== undefined) return known;
      if (seen.includes(name) || seen.length > DEEPEST_DEFINITION) return unknown;
      const limit = launch.body.loopLimitOf(name);
      const definition = limit ?? launch.body.definitionOf(name);
      return upperBound(definition, launch, [...seen, name]) - (limit ? 1 : 0);
    }
    case 'call': {
      const [a, b = 0, c = 0] = expression.args.map(bound);
      if (expression.name === 'min') return Math.min(a, b);
      if (expression.name === 'clamp') return c;
      if (/^(mad|mul)24$/.test(expression.name)) return a * b + c;
      return workItemFunction(expression.name, a, launch.range) ?? Math.max(a, b, c);
    }
    case 'binary': {
      const { operator, left, right } = expression;
      if (operator === '%') return bound(right) - 1;
      // What is taken away may be as little as nothing, unless it is a constant.
      if (operator === '-' && right.kind !== 'number') return bound(left);
      if (operator === '/') return Math.floor(bound(left) / Math.max(1, bound(right)));
      return applyOperator(operator, bound(left), bound(right));
    }
  }
}
