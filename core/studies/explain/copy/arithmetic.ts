/** What operators and arithmetic built-ins cost. */
import { bare, type SyntaxNode } from '../../../workload/syntax/tree.ts';
import { isFloating, isVector, type CType } from '../../../workload/syntax/types.ts';
import type { Operations } from './model.ts';
import { constant, isConstant, keyOf, linear, plus, type Value } from './values.ts';
import type { Walk } from './walk.ts';

/** About what a division or a root takes. */
export const COSTLY_INSTRUCTIONS = 8;

export const lanesIn = (type: CType): number => (type.kind === 'number' ? type.lanes : 1);

export function flopsOf({ owner }: Walk, type: CType, flops: number): Operations {
  const scalar = type.kind === 'number' ? type.scalar : 'float';
  if (scalar === 'half') return { halfFlops: flops };
  if (scalar !== 'double') return { floatFlops: flops };
  return { doubleFlops: flops, accidentalFlops: owner.meansDoubles ? 0 : flops };
}

/** Whether a double holds what a float could. One operation on two such is done in floats. */
export function fitsFloat(node: SyntaxNode): boolean {
  const { type, value } = bare(node);
  if (value !== undefined) return Math.fround(value) === value;
  return type.kind === 'number' && type.scalar === 'float';
}

const FOLDS: Partial<Record<string, (a: number, b: number) => number>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
};

const isProduct = (node: SyntaxNode): boolean =>
  bare(node).kind === 'BinaryOperator' && bare(node).operator === '*';

function floatingCost(
  walk: Walk,
  node: SyntaxNode,
  operator: string,
  type: CType,
  right: Value,
): Operations {
  const lanes = lanesIn(type);
  if (!FOLDS[operator]) return { instructions: lanes };
  const flops = flopsOf(walk, type, lanes);
  // A division by a power of two is a multiplication.
  if (operator === '/' && !(isConstant(right) && Number.isInteger(Math.log2(right.constant))))
    return { ...flops, costlyOps: lanes, instructions: COSTLY_INSTRUCTIONS * lanes };
  const isFused = operator !== '*' && node.children.some(isProduct);
  return { ...flops, instructions: isFused ? 0 : lanes };
}

/** `type` is the one in which it is computed. */
export function operate(
  walk: Walk,
  node: SyntaxNode,
  operator: string,
  type: CType,
  [left, right]: [Value, Value],
): Value {
  const { flow } = walk;
  const lanes = lanesIn(type);
  const operands = [left, right];
  if (/^[+*&|^]$/.test(operator) && keyOf(left) > keyOf(right)) operands.reverse();
  const opaque = (): Value => flow.atoms.resultOf(`${operator}${type.bytes}`, operands);

  if (isFloating(type)) {
    const fold = FOLDS[operator];
    if (fold && isConstant(left) && isConstant(right))
      return constant(fold(left.constant, right.constant));
    const isOne = (value: Value): boolean => isConstant(value) && value.constant === 1;
    if (isOne(right) && /^[*/]$/.test(operator)) return left;
    if (isOne(left) && operator === '*') return right;
    return flow.chargeFor(opaque(), node, floatingCost(walk, node, operator, type, right));
  }
  if (type.kind === 'pointer' && /^[+-]$/.test(operator)) {
    const isSwapped = node.children[0].type.kind !== 'pointer';
    const [pointer, steps] = isSwapped ? [right, left] : [left, right];
    const value = plus(pointer, steps, (operator === '+' ? 1 : -1) * type.to.bytes);
    return flow.chargeFor(value, node, { integerOps: 1, instructions: 1 });
  }
  const isPlain = !isVector(type) && node.children[0].type.kind !== 'pointer';
  const value = (isPlain ? linear(operator, left, right) : undefined) ?? opaque();
  if (isConstant(value)) return value;
  const isCostly = /^[/%]$/.test(operator) && !isConstant(right);
  return flow.chargeFor(value, node, {
    integerOps: lanes,
    costlyOps: isCostly ? lanes : 0,
    instructions: isCostly ? COSTLY_INSTRUCTIONS * lanes : lanes,
  });
}
