/** The expressions of a syntax tree, as steps of an outline. */
import { SCALAR_BYTES } from '../program/layout.ts';
import type { ScalarType } from '../program/model.ts';
import { bare, bodyOf, descendants, parametersOf, placeOf } from '../syntax/tree.ts';
import type { SyntaxNode, SyntaxTree } from '../syntax/tree.ts';
import type { CType } from '../syntax/types.ts';
import { operationOf } from './arithmetic.ts';
import type { Memory, Site, Step } from './outline.ts';

/** What can be assigned to: a variable that is one number or vector, or somewhere in a memory. */
type Place = { node: SyntaxNode; type: CType } & (
  { slot: number; lanes?: number[] } | { at: Step }
);

export const number = (value: number): Step => ({ is: 'number', value });
export const all = (steps: Step[]): Step => (steps.length === 1 ? steps[0] : { is: 'all', steps });
export const NOTHING = all([]);
const UNKNOWN: Step = { is: 'builtin', name: '', args: [] };

const VECTOR_ACCESS = /^v(load|store)(a?_half)?(\d*)/;
const LVALUE = /^(DeclRefExpr|ArraySubscriptExpr|MemberExpr|ExtVectorElementExpr)$/;

function binary(operator: string, left: Step, right: Step, scalar: ScalarType = 'long'): Step {
  if (operator === '+' && right.is === 'number' && right.value === 0) return left;
  if (left.is !== 'number' || right.is !== 'number')
    return { is: 'binary', operator, scalar, left, right };
  const value = operationOf(operator, scalar)(left.value, right.value);
  return Number.isFinite(value) ? number(value) : UNKNOWN;
}

const scalarOf = (type: CType): ScalarType => (type.kind === 'number' ? type.scalar : 'long');
const strideOf = (type: CType): number => (type.kind === 'pointer' ? type.to.bytes || 1 : 1);
const moved = (at: Step, by: Step, bytes: number): Step => ({ is: 'element', at, by, bytes });

function lanesOf({ name = '', type }: SyntaxNode): number[] {
  const count = type.kind === 'number' ? type.lanes : 1;
  const lanes = Array.from({ length: count }, (_, lane) => lane);
  if (name === 'lo' || name === 'hi')
    return lanes.map((lane) => lane + (name === 'hi' ? count : 0));
  if (name === 'even' || name === 'odd') return lanes.map((lane) => 2 * lane + +(name === 'odd'));
  return /^s/i.test(name)
    ? lanes.map((lane) => parseInt(name[lane + 1], 16))
    : lanes.map((lane) => 'xyzwrgba'.indexOf(name[lane]) % 4);
}

export abstract class Expressions {
  readonly sites: Site[] = [];
  readonly memories: Memory[] = [];
  slotCount = 0;
  /** Every slot that has been assigned to, in the order of the source. */
  protected readonly assigned: number[] = [];
  protected readonly functions: Map<string | undefined, SyntaxNode>;
  private readonly variables = new Map<string | undefined, { slot: number } | { at: Step }>();
  private readonly pointedTo = new Set<string | undefined>();

  constructor(protected readonly tree: SyntaxTree) {
    const definitions = tree.declarations.filter((node) => bodyOf(node));
    this.functions = new Map(definitions.map((node) => [node.symbol, node]));
    for (const { kind, operator, children } of definitions.flatMap((node) => [
      ...descendants(node),
    ]))
      if (kind === 'UnaryOperator' && operator === '&')
        this.pointedTo.add(bare(children[0]).symbol);
  }

  protected abstract bodyFor(definition: SyntaxNode): number;
  protected abstract statement(node: SyntaxNode): Step;

  /** Of a declaration, or of a use of it. OpenCL C has no recursion, so one place serves all calls. */
  protected variable(node: SyntaxNode): Place {
    const { symbol, name = '', type } = node;
    let home = this.variables.get(symbol);
    if (!home) {
      const isShared = type.space === 'local' && type.kind === 'number';
      const isAddressed = this.pointedTo.has(symbol) && type.kind !== 'pointer';
      home =
        type.kind === 'array' || type.kind === 'struct' || isShared || isAddressed
          ? { at: { is: 'address', memory: this.memories.push({ name, bytes: type.bytes }) - 1 } }
          : { slot: this.slotCount++ };
      this.variables.set(symbol, home);
    }
    return { node, type, ...home };
  }

  protected initialise(place: Place, given: SyntaxNode): Step {
    const { type, node } = place;
    if (given.kind !== 'InitListExpr' || !('at' in place) || type.kind === 'number')
      return this.write(place, this.value(given));
    const parts = given.children.filter(({ kind }) => kind !== 'ImplicitValueInitExpr');
    return all(
      parts.map((part, index) => {
        const field = type.kind === 'struct' ? type.fields.at(index) : undefined;
        const at = binary('+', place.at, number(field?.offset ?? index * part.type.bytes));
        return this.initialise({ node, type: part.type, at }, part);
      }),
    );
  }

  protected value(node: SyntaxNode): Step {
    const { kind, operator = '', children, type } = node;
    const [first, second] = children;
    if (node.value !== undefined) return Number.isFinite(node.value) ? number(node.value) : UNKNOWN;
    if (LVALUE.test(kind)) return this.read(this.place(node));
    switch (kind) {
      case 'ParenExpr':
      case 'ConstantExpr':
      case 'CompoundLiteralExpr':
        return this.value(first);
      case 'ImplicitCastExpr':
      case 'CStyleCastExpr':
        if (operator === 'ArrayToPointerDecay') return this.addressOf(first);
        if (operator.endsWith('ToBoolean')) return binary('!=', this.value(first), number(0));
        return /^(IntegralCast|FloatingToIntegral)$/.test(operator)
          ? { is: 'cast', scalar: scalarOf(type), of: this.value(first) }
          : this.value(first);
      case 'InitListExpr':
        return { is: 'vector', parts: children.map((child) => this.value(child)) };
      case 'ConditionalOperator': {
        const [test, then, otherwise] = children.map((child) => this.value(child));
        return { is: 'if', test, then, otherwise };
      }
      case 'UnaryOperator':
        return this.unary(node);
      case 'CompoundAssignOperator':
        return this.change(first, operator.slice(0, -1), this.value(second), second.type).changed;
      case 'BinaryOperator':
        if (operator === '=') return this.write(this.place(first), this.value(second));
        return this.operation(
          operator,
          this.value(first),
          first.type,
          this.value(second),
          second.type,
        );
      case 'CallExpr':
        return this.call(node);
      case 'StmtExpr':
        return this.statement(first);
      default:
        return UNKNOWN;
    }
  }

  private operation(
    operator: string,
    left: Step,
    ofLeft: CType,
    right: Step,
    ofRight: CType,
  ): Step {
    if (operator === ',') return all([left, right]);
    const truth = () => binary('!=', right, number(0));
    if (operator === '&&') return { is: 'if', test: left, then: truth(), otherwise: number(0) };
    if (operator === '||') return { is: 'if', test: left, then: number(1), otherwise: truth() };
    const [isLeft, isRight] = [ofLeft, ofRight].map(({ kind }) => kind === 'pointer');
    if (isLeft && isRight && operator === '-')
      return binary('/', binary('-', left, right), number(strideOf(ofLeft)));
    if (isLeft === isRight) return binary(operator, left, right, scalarOf(ofLeft));
    return isLeft
      ? binary(operator, left, binary('*', right, number(strideOf(ofLeft))))
      : moved(right, left, strideOf(ofRight));
  }

  private unary(node: SyntaxNode): Step {
    const { operator = '', children, type } = node;
    const [operand] = children;
    if (operator === '*') return this.read(this.place(node));
    if (operator === '&') return this.addressOf(operand);
    if (/\+\+|--/.test(operator)) {
      const one = { ...type, kind: 'other', name: '' } as const;
      const { changed, before } = this.change(operand, operator.slice(-1), number(1), one);
      return operator.startsWith('post') ? all([changed, before]) : changed;
    }
    const value = this.value(operand);
    if (operator === '!') return binary('==', value, number(0));
    if (operator === '~') return binary('-', number(-1), value, scalarOf(type));
    return operator === '-' ? binary('-', number(0), value, scalarOf(type)) : value;
  }

  /** The address is worked out once, as it may change something itself. */
  private change(target: SyntaxNode, operator: string, by: Step, ofBy: CType) {
    let place = this.place(target);
    const steps: Step[] = [];
    const kept = (value: Step): Step => {
      steps.push({ is: 'set', slot: this.slotCount, value });
      return { is: 'get', slot: this.slotCount++ };
    };
    if ('at' in place) place = { ...place, at: kept(place.at) };
    const before = kept(this.read(place));
    const after = this.operation(operator, before, target.type, by, ofBy);
    return { changed: all([...steps, this.write(place, after)]), before };
  }

  private addressOf(node: SyntaxNode): Step {
    const place = this.place(node);
    return 'at' in place ? place.at : UNKNOWN;
  }

  private place(node: SyntaxNode): Place {
    const { kind, children, type, name } = node;
    const [first, second] = children;
    if (kind === 'ParenExpr') return this.place(first);
    if (kind === 'DeclRefExpr') return this.variable(node);
    if (kind === 'UnaryOperator') return { node, type, at: this.value(first) };
    if (kind === 'ArraySubscriptExpr' && first.type.kind === 'pointer')
      return { node, type, at: moved(this.value(first), this.value(second), type.bytes) };
    if (kind === 'MemberExpr') {
      const isArrow = first.type.kind === 'pointer';
      const whole = first.type.kind === 'pointer' ? first.type.to : first.type;
      const field = whole.kind === 'struct' && whole.fields.find((each) => each.name === name);
      const base = isArrow ? this.value(first) : this.addressOf(first);
      return { node, type, at: binary('+', base, number(field ? field.offset : 0)) };
    }
    if (kind === 'ExtVectorElementExpr') {
      const lanes = lanesOf(node);
      const whole = first.type.kind === 'pointer' ? { at: this.value(first) } : this.place(first);
      if ('slot' in whole)
        return { ...whole, type, lanes: lanes.map((lane) => whole.lanes?.[lane] ?? lane) };
      const offset = Math.min(...lanes) * SCALAR_BYTES[scalarOf(type)];
      return { node, type, at: binary('+', whole.at, number(offset)) };
    }
    // A value that is stored nowhere, such as a call's. That of a struct is its address.
    if (type.kind === 'struct') return { node, type, at: this.value(node) };
    return { node, type, at: UNKNOWN };
  }

  private site(node: SyntaxNode, type: CType, more: Partial<Site> = {}): number {
    const { line } = placeOf(this.tree, node.begin);
    const scalar = type.kind === 'struct' ? null : scalarOf(type);
    return this.sites.push({ line, bytes: type.bytes, scalar, ...more }) - 1;
  }

  private read(place: Place): Step {
    const { node, type } = place;
    if ('at' in place) {
      const isOfValue = node.kind === 'ExtVectorElementExpr' && !isStored(node.children[0]);
      if (isOfValue) return { is: 'lanes', of: this.value(node.children[0]), lanes: lanesOf(node) };
      return { is: 'access', site: this.site(node, type), at: place.at };
    }
    const whole: Step = { is: 'get', slot: place.slot };
    return place.lanes ? { is: 'lanes', of: whole, lanes: place.lanes } : whole;
  }

  private write(place: Place, value: Step): Step {
    if ('at' in place)
      return { is: 'access', site: this.site(place.node, place.type), at: place.at, value };
    this.assigned.push(place.slot);
    return { is: 'set', slot: place.slot, value, lanes: place.lanes };
  }

  private call(node: SyntaxNode): Step {
    const [callee, ...given] = node.children;
    const { symbol, name = '' } = bare(callee);
    const args = given.map((arg) => this.value(arg));
    const definition = this.functions.get(symbol);
    if (!definition) return this.builtin(node, name, args);
    // All are worked out before any is passed, as in f(1, f(2, 3)).
    const slots = args.map(() => this.slotCount++);
    const passing = parametersOf(definition).map((parameter, at) =>
      this.write(this.variable(parameter), { is: 'get', slot: slots[at] }),
    );
    return all([
      ...args.map((value, at): Step => ({ is: 'set', slot: slots[at], value })),
      ...passing,
      { is: 'call', body: this.bodyFor(definition) },
    ]);
  }

  private builtin(node: SyntaxNode, name: string, args: Step[]): Step {
    const types = node.children
      .slice(1)
      .map(({ type }) => (type.kind === 'pointer' ? type.to : type));
    const access = (
      at: Step,
      type: CType,
      rest: { value?: Step; count?: Step },
      more = {},
    ): Step => ({
      ...{ is: 'access', site: this.site(node, type, more), at },
      ...rest,
    });
    const vector = VECTOR_ACCESS.exec(name);
    if (vector) {
      const [index, base] = args.slice(-2);
      const value = vector[1] === 'store' ? args[0] : undefined;
      const type = types[args.length - 1];
      const bytes = type.bytes * Number(vector[3] || 1);
      return access(moved(base, index, bytes), { ...type, bytes }, { value });
    }
    if (/^atom(ic)?_(?!work_item)/.test(name))
      return access(
        args[0],
        types[0],
        { value: all([...args.slice(1), number(0)]) },
        { isAtomic: true },
      );
    if (name.startsWith('async_work_group')) {
      const [to, from, count, stride] = args;
      const span = name.includes('strided')
        ? binary('+', binary('*', binary('-', count, number(1)), stride), number(1))
        : count;
      const [toCount, fromCount] = types[0].space === 'local' ? [count, span] : [span, count];
      const value = access(from, types[1], { count: fromCount });
      return access(to, types[0], { value, count: toCount }, { isAtomic: true });
    }
    if (/^(read|write)_image/.test(name))
      return all([...args.slice(1), access(UNKNOWN, node.type, {})]);
    if (name.startsWith('convert_'))
      return { is: 'cast', scalar: scalarOf(node.type), of: args[0] };
    return { is: 'builtin', name: name.replace(/^(native|half)_/, ''), args };
  }
}

function isStored(node: SyntaxNode): boolean {
  const { kind, operator, children, type } = node;
  if (kind === 'ParenExpr' || kind === 'ExtVectorElementExpr') return isStored(children[0]);
  return (
    LVALUE.test(kind) || (operator === '*' && kind === 'UnaryOperator') || type.kind === 'pointer'
  );
}
