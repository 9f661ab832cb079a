/** Makes an outline of a syntax tree's functions and statements. */
import { bare, bodyOf, descendants, kernelsOf, parametersOf, textOf } from '../syntax/tree.ts';
import type { SyntaxNode, SyntaxTree } from '../syntax/tree.ts';
import type { CType } from '../syntax/types.ts';
import { isFloatingPoint } from '../program/layout.ts';
import { all, Expressions, NOTHING, number } from './lower-expressions.ts';
import type { KernelOutline, Outline, Parameter, Step } from './outline.ts';

const ID_FUNCTION = /^get_(global|local|group)_id$/;
const OF_WORK_GROUPS = /^(get_(local|group)_id|get_local_size|(work_group_)?barrier|async_\w+)$/;

function integerBytesOf(type: CType): number {
  if (type.kind === 'array') return integerBytesOf(type.of);
  if (type.kind === 'struct') return Math.max(0, ...type.fields.map((f) => integerBytesOf(f.type)));
  const isWhole = type.kind === 'number' && !isFloatingPoint(type.scalar);
  return isWhole ? type.bytes / (type.lanes === 3 ? 4 : type.lanes) : 0;
}

function constantOf(node: SyntaxNode): number | undefined {
  const { value, operator, children } = node;
  if (value !== undefined || children.length !== 1) return value;
  const inner = constantOf(children[0]);
  return operator === '-' && inner !== undefined ? -inner : inner;
}

class Lowering extends Expressions {
  readonly bodies: Step[] = [];
  private readonly places = new Map<SyntaxNode, number>();

  protected bodyFor(definition: SyntaxNode): number {
    let place = this.places.get(definition);
    if (place === undefined) {
      this.places.set(definition, (place = this.bodies.push(NOTHING) - 1));
      this.bodies[place] = this.statement(bodyOf(definition));
    }
    return place;
  }

  kernel(definition: SyntaxNode): KernelOutline {
    const calls = [...this.callsFrom(definition)];
    const ids = calls.filter(({ children }) => ID_FUNCTION.test(bare(children[0]).name ?? ''));
    return {
      name: definition.name ?? '',
      text: textOf(this.tree, definition),
      parameters: parametersOf(definition).map((parameter) => this.parameter(parameter)),
      body: this.bodyFor(definition),
      dimensions: Math.max(0, ...ids.map(({ children }) => (constantOf(children[1]) ?? 0) + 1)),
      usesWorkGroups: calls.some(({ children }) =>
        OF_WORK_GROUPS.test(bare(children[0]).name ?? ''),
      ),
    };
  }

  protected statement(node: SyntaxNode | undefined): Step {
    if (!node) return NOTHING;
    const { children } = node;
    const [first, second, third, fourth, fifth] = children;
    switch (node.kind) {
      case 'CompoundStmt':
      case 'DeclStmt':
      case 'LabelStmt':
      case 'AttributedStmt':
        return all(children.map((child) => this.statement(child)));
      case 'VarDecl':
        return children.length > 0 ? this.initialise(this.variable(node), first) : NOTHING;
      case 'IfStmt': {
        const [then, otherwise] = [second, children.at(2)].map((part) => this.statement(part));
        return { is: 'if', test: this.value(first), then, otherwise };
      }
      case 'ForStmt':
        return all([this.statement(first), this.loop(third, fifth, fourth)]);
      case 'WhileStmt':
        return this.loop(first, second);
      case 'DoStmt':
        return this.loop(undefined, first, undefined, second);
      case 'SwitchStmt':
        return {
          is: 'switch',
          of: this.value(first),
          parts: second.children.flatMap((child) => this.cases(child)),
        };
      case 'BreakStmt':
        return { is: 'leave', how: 'break' };
      case 'ContinueStmt':
        return { is: 'leave', how: 'continue' };
      case 'GotoStmt':
      case 'ReturnStmt':
        return { is: 'leave', how: 'return', value: children.at(0) && this.value(first) };
      default:
        return /(Decl|Stmt|Absent)$/.test(node.kind) ? NOTHING : this.value(node);
    }
  }

  setup(): Step {
    const variables = this.tree.declarations.filter(({ kind }) => kind === 'VarDecl');
    return all(variables.map((variable) => this.statement(variable)));
  }

  private *callsFrom(definition: SyntaxNode): Generator<SyntaxNode> {
    const reached = new Set([definition]);
    for (const caller of reached) {
      for (const node of descendants(caller)) {
        if (node.kind !== 'CallExpr') continue;
        const callee = this.functions.get(bare(node.children[0]).symbol);
        if (callee) reached.add(callee);
        else yield node;
      }
    }
  }

  private parameter(node: SyntaxNode): Parameter {
    const { name = '', type } = node;
    const place = this.variable(node);
    const own = 'at' in place && place.at.is === 'address' ? place.at.memory : null;
    const content = type.kind === 'pointer' ? type.to : type;
    return {
      name,
      slot: 'slot' in place ? place.slot : null,
      memory: type.kind === 'pointer' ? this.memories.push({ name, bytes: null }) - 1 : own,
      bytes: Math.max(1, content.bytes),
      integerBytes: integerBytesOf(content),
    };
  }

  private cases(node: SyntaxNode): Extract<Step, { is: 'switch' }>['parts'] {
    const inner = node.children.at(-1);
    if (!inner || !/^(Case|Default)Stmt$/.test(node.kind)) return [{ step: this.statement(node) }];
    const label = node.kind === 'CaseStmt' ? constantOf(node.children[0]) : 'default';
    return [{ label, step: NOTHING }, ...this.cases(inner)];
  }

  /** A `do` loop has its test `atEnd`. */
  private loop(test?: SyntaxNode, body?: SyntaxNode, next?: SyntaxNode, atEnd?: SyntaxNode): Step {
    const start = this.assigned.length;
    const leave: Step = { is: 'leave', how: 'break' };
    const parts = {
      test: test && test.kind !== 'Absent' ? this.value(test) : number(1),
      body: this.statement(body),
      next: atEnd
        ? ({ is: 'if', test: this.value(atEnd), then: NOTHING, otherwise: leave } as const)
        : this.statement(next),
    };
    const inside = body ? [...descendants(body)] : [];
    const mayLeave = !!atEnd || inside.some(({ kind }) => /^(Break|Return|Goto)Stmt$/.test(kind));
    return { is: 'loop', ...parts, slots: [...new Set(this.assigned.slice(start))], mayLeave };
  }
}

export function outlineOf(tree: SyntaxTree): Outline {
  const lowering = new Lowering(tree);
  const setup = lowering.setup();
  const kernels = kernelsOf(tree).map((kernel) => lowering.kernel(kernel));
  const { bodies, sites, memories, slotCount } = lowering;
  return { kernels, bodies, setup, sites, memories, slotCount };
}
