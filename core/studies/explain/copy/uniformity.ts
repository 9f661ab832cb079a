/** What decides whether a work-item reaches each barrier and each turn of a loop. */
import { calleeOf, parametersOf, type SyntaxNode } from '../../../workload/syntax/tree.ts';
import { builtinNamed } from './builtins.ts';
import { isAssignment } from './effects.ts';
import { variableOf, type Pointers } from './pointers.ts';

/** Bits: the work-item's own ids, and memory that other work-items write. */
export const [BY_ID, BY_SHARED] = [1, 2];

/** Stands for every private array and every variable whose address is taken. */
const PRIVATE_MEMORY = 'private memory';

type Subject = SyntaxNode | string | undefined;

/** It errs only towards more causes. */
export class Uniformity {
  private readonly causes = new Map<Subject, number>();
  private hasGrown = true;
  /** Of the function being read: its loops and switches, and what made work-items leave it. */
  private enclosing: SyntaxNode[] = [];
  private left = 0;

  constructor(
    private readonly pointers: Pointers,
    private readonly written: ReadonlySet<number>,
  ) {
    while (this.hasGrown) {
      this.hasGrown = false;
      for (const owner of pointers.functions.values()) {
        this.left = 0;
        this.visit(owner, this.of(owner), owner);
      }
    }
  }

  /** For a call, a loop or a function: what decides who runs it. For a symbol: what its value follows. */
  of(subject: Subject): number {
    return this.causes.get(subject) ?? 0;
  }

  private add(subject: Subject, causes: number): void {
    const all = this.of(subject) | causes;
    this.hasGrown ||= all !== this.of(subject);
    this.causes.set(subject, all);
  }

  private holderOf(variable: SyntaxNode | undefined): string | undefined {
    const isPlain = variable && !this.pointers.addressed.has(variable.symbol);
    return isPlain ? variable.symbol : PRIVATE_MEMORY;
  }

  private contentsOf(target: ReturnType<Pointers['homeOf']>, variable?: SyntaxNode): number {
    if (target === 'private') return this.of(this.holderOf(variable));
    const isShared = target === 'unknown' || target.regions.some((each) => this.written.has(each));
    return isShared ? BY_SHARED : 0;
  }

  private visit(node: SyntaxNode, outer: number, owner: SyntaxNode): number {
    const { kind, operator, children } = node;
    const repeats = /^(For|While|Do|Switch)Stmt$/.test(kind);
    const branches =
      /^(IfStmt|ConditionalOperator)$/.test(kind) || /^(&&|\|\|)$/.test(operator ?? '');
    if (repeats) this.enclosing.push(node);
    const control = outer | this.left;
    const deciding = kind === 'ForStmt' ? 2 : kind === 'DoStmt' ? 1 : 0;
    let inner = repeats ? control | this.of(node) : control;
    let value = 0;
    for (const [at, child] of children.entries()) {
      const causes = this.visit(child, kind === 'ForStmt' && at === 0 ? control : inner, owner);
      value |= causes;
      if (at !== deciding) continue;
      if (repeats) this.add(node, causes);
      if (branches) inner |= causes;
    }
    if (repeats) this.enclosing.pop();

    if (operator === 'LValueToRValue' || isAssignment(node)) {
      const [home, variable] = [this.pointers.homeOf(children[0]), variableOf(children[0])];
      if (isAssignment(node) && home === 'private')
        this.add(this.holderOf(variable), value | control);
      return value | this.contentsOf(home, variable);
    }
    if (kind === 'VarDecl') this.add(this.holderOf(node), value | control);
    if (kind === 'CallExpr') return this.visitCall(node, value, control);
    if (kind === 'GCCAsmStmt')
      for (const operand of children) this.add(this.holderOf(variableOf(operand)), BY_SHARED);
    if (/^(Break|Continue|Return|Goto)Stmt$/.test(kind)) {
      const leaves = kind === 'ReturnStmt' || kind === 'GotoStmt';
      const nearest = this.enclosing.findLast(
        (each) => kind === 'BreakStmt' || each.kind !== 'SwitchStmt',
      );
      for (const each of leaves ? this.enclosing : [nearest]) this.add(each, control);
      if (leaves) this.left |= control;
      if (kind === 'GotoStmt') this.add(owner, control);
      if (kind === 'ReturnStmt') this.add(owner.symbol, value | control);
    }
    return value;
  }

  private visitCall(call: SyntaxNode, given: number, control: number): number {
    const { symbol, name = '' } = calleeOf(call);
    const callee = this.pointers.functions.get(symbol);
    this.add(call, control);
    if (callee) {
      this.add(callee, control);
      for (const parameter of parametersOf(callee)) this.add(this.holderOf(parameter), given);
      return given | this.of(symbol);
    }
    const builtin = builtinNamed(name);
    if (builtin.role === 'id') return given | (builtin.varies ? BY_ID : 0);
    let value = /atomic|collective|sub-group|unknown/.test(builtin.role)
      ? given | BY_SHARED
      : given;
    for (const pointer of call.children.slice(1).filter(({ type }) => type.kind === 'pointer')) {
      const target = this.pointers.targetOf(pointer);
      value |= this.contentsOf(target);
      if (target === 'private') this.add(PRIVATE_MEMORY, value | control);
    }
    return value;
  }
}
