import { bare, type SyntaxNode } from '../../../workload/syntax/tree.ts';
import { isFloating, isVector, type CType } from '../../../workload/syntax/types.ts';
import { fitsFloat, lanesIn, operate } from './arithmetic.ts';
import { walkCall } from './calls.ts';
import { isAssignment, isStep } from './effects.ts';
import { addressOf, freshValue, locate } from './memory.ts';
import { constant, isConstant, plus, type Value } from './values.ts';
import type { Walk } from './walk.ts';

/** `into` is the variable that it initialises. */
export function read(walk: Walk, lvalue: SyntaxNode, into?: SyntaxNode): Value {
  const place = locate(walk, lvalue, 'read', into);
  const value = place.read();
  place.finish();
  return value;
}

function assign(walk: Walk, node: SyntaxNode): Value {
  const { operator = '', children } = node;
  const [target, source] = children;
  const given = isStep(node) ? constant(1) : walk.evaluate(source);
  const place = locate(walk, target, 'write');
  if (operator === '=') {
    place.write(given);
    place.finish(node);
    return given;
  }
  const before = place.read();
  const widens =
    !isStep(node) &&
    isFloating(source.type) &&
    (!isFloating(target.type) || (source.type.bytes > target.type.bytes && !fitsFloat(source)));
  const sign = isStep(node) ? operator.slice(-1) : operator.slice(0, -1);
  const after = operate(walk, node, sign, widens ? source.type : target.type, [before, given]);
  place.write(after);
  place.finish();
  return operator.startsWith('post') ? before : after;
}

/** An operand that only some work-items evaluate. */
function branch(walk: Walk, cause: SyntaxNode, operand: SyntaxNode): Value {
  const { flow, registers, effects } = walk;
  const { isNotable, assigned } = effects.of(operand);
  const value = registers.aside(() => {
    const pass = isNotable && flow.open(cause, flow.block);
    const result = walk.evaluate(operand);
    if (pass) walk.edits.wrap(operand, `(${pass}, `, ')');
    return result;
  });
  flow.forget(assigned);
  return value;
}

function choose(walk: Walk, node: SyntaxNode): Value {
  const [condition, ...rest] = node.children;
  const first = walk.evaluate(condition);
  // With a vector for a condition, every operand is evaluated.
  const others = rest.map((operand) =>
    isVector(condition.type) ? walk.evaluate(operand) : branch(walk, node, operand),
  );
  if (rest.length === 2 && isConstant(first)) return others[first.constant ? 0 : 1];
  const value = walk.flow.atoms.resultOf(node.operator ?? '?', [first, ...others]);
  return walk.flow.chargeFor(value, node, { instructions: lanesIn(node.type) });
}

/** `type` overrides the one in which it is computed. */
function binary(walk: Walk, node: SyntaxNode, type?: CType): Value {
  const { operator = '', children } = node;
  if (operator === '&&' || operator === '||') return choose(walk, node);
  const left = walk.evaluate(children[0], operator !== ',');
  const right = walk.evaluate(children[1]);
  if (operator === ',') return right;
  const compares = /^([<>]=?|[=!]=)$/.test(operator);
  return operate(walk, node, operator, type ?? (compares ? children[0].type : node.type), [
    left,
    right,
  ]);
}

function convert(walk: Walk, node: SyntaxNode, isUsed: boolean): Value {
  const { operator = '', type } = node;
  const [operand] = node.children;
  if (operator === 'LValueToRValue') return read(walk, operand);
  if (operator === 'ArrayToPointerDecay') return addressOf(walk, operand);
  const inner = bare(operand);
  const narrows = operator === 'FloatingCast' && type.bytes < operand.type.bytes;
  if (
    narrows &&
    inner.kind === 'BinaryOperator' &&
    /^[-+*/]$/.test(inner.operator ?? '') &&
    inner.children.every(fitsFloat)
  )
    return binary(walk, inner, type);
  const value = walk.evaluate(operand, isUsed && operator !== 'ToVoid');
  if (isConstant(value)) return isFloating(type) ? value : constant(Math.trunc(value.constant));
  const isFree = !/Float|Boolean/.test(operator);
  if (isFree && (type.bytes >= 4 || operator === 'NoOp')) return value;
  const converted = walk.flow.atoms.resultOf(`${operator}${type.bytes}`, [value]);
  return walk.flow.chargeFor(converted, node, { instructions: isFree ? 0 : lanesIn(type) });
}

function unary(walk: Walk, node: SyntaxNode): Value {
  const { operator = '', type } = node;
  if (operator === '&') return addressOf(walk, node.children[0]);
  const value = walk.evaluate(node.children[0]);
  if (operator === '+' || operator === '*') return value;
  if (operator === '-' && (isConstant(value) || !isFloating(type)))
    return plus(constant(0), value, -1);
  const result = walk.flow.atoms.resultOf(operator, [value]);
  // A GPU negates a float as it reads it.
  const lanes = isFloating(type) ? 0 : lanesIn(type);
  return walk.flow.chargeFor(result, node, { integerOps: lanes, instructions: lanes });
}

export function evaluate(walk: Walk, node: SyntaxNode, isUsed = true): Value {
  const { kind, children, value } = node;
  if (value !== undefined && !Number.isNaN(value)) return constant(value);
  if (isAssignment(node)) return assign(walk, node);
  switch (kind) {
    case 'ParenExpr':
      return walk.evaluate(children[0], isUsed);
    case 'ImplicitCastExpr':
    case 'CStyleCastExpr':
      return convert(walk, node, isUsed);
    case 'BinaryOperator':
      return binary(walk, node);
    case 'UnaryOperator':
      return unary(walk, node);
    case 'ConditionalOperator':
      return choose(walk, node);
    case 'CallExpr':
      return walkCall(walk, node, isUsed);
    case 'StmtExpr':
      walk.execute(children[0]);
      return freshValue(walk, node.type);
    case 'InitListExpr':
    case 'CompoundLiteralExpr':
    case 'ExtVectorElementExpr':
    case 'MemberExpr':
      return walk.flow.atoms.resultOf(
        `${kind} ${node.name}`,
        children.map((child) => walk.evaluate(child)),
      );
    case 'BinaryConditionalOperator':
    case 'GenericSelectionExpr':
      // clang lists their operands more than once.
      walk.evaluate(children[0]);
      walk.hooks.leaveOut(node, 'A part of this expression, which is not OpenCL C');
      return freshValue(walk, node.type);
    default:
      for (const child of children) walk.evaluate(child);
      return freshValue(walk, node.type);
  }
}
