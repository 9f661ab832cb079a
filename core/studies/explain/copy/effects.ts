/** What a piece of code may change, the functions that it calls included. */
import { bodyOf, calleeOf, type SyntaxNode } from '../../../workload/syntax/tree.ts';
import { builtinNamed } from './builtins.ts';
import { variableOf, type Pointers, type Target } from './pointers.ts';

export interface Effects {
  assigned: Set<string | undefined>;
  /** Regions. */
  read: Set<number>;
  written: Set<number>;
  /** A barrier, a fence or unknown code, after which nothing in memory is known. */
  forgets: boolean;
  hasBarrier: boolean;
  /** It accesses memory, calls or computes in floating point, and so is worth a counter. */
  isNotable: boolean;
}

export const isStep = ({ operator = '' }: SyntaxNode): boolean =>
  /^(post)?(\+\+|--)$/.test(operator);

export const isAssignment = (node: SyntaxNode): boolean =>
  node.operator === '=' || node.kind === 'CompoundAssignOperator' || isStep(node);

export class EffectTable {
  private readonly known = new Map<SyntaxNode, Effects>();

  constructor(private readonly pointers: Pointers) {}

  of(root: SyntaxNode): Effects {
    let effects = this.known.get(root);
    if (effects) return effects;
    const sets = {
      assigned: new Set<string>(),
      read: new Set<number>(),
      written: new Set<number>(),
    };
    effects = { ...sets, forgets: false, hasBarrier: false, isNotable: false };
    this.known.set(root, effects);
    this.gather(root, effects);
    return effects;
  }

  private gather(node: SyntaxNode, effects: Effects): void {
    const { kind, children, type } = node;
    if (node.operator === 'LValueToRValue')
      this.touch(effects, this.pointers.homeOf(children[0]), false);
    if (isAssignment(node)) {
      effects.assigned.add(variableOf(children[0])?.symbol);
      this.touch(effects, this.pointers.homeOf(children[0]), true);
    }
    if (kind === 'CallExpr') this.gatherCall(node, effects);
    if (kind === 'GCCAsmStmt') {
      effects.forgets = true;
      for (const operand of children) effects.assigned.add(variableOf(operand)?.symbol);
    }
    if (kind.endsWith('Operator') && type.kind === 'number' && /^[hfd]/.test(type.scalar))
      effects.isNotable = true;
    for (const child of children) this.gather(child, effects);
  }

  private touch(effects: Effects, target: Target | 'private' | 'unknown', writes: boolean): void {
    if (target === 'private') return;
    effects.isNotable = true;
    if (target === 'unknown') effects.forgets ||= writes;
    else for (const region of target.regions) effects[writes ? 'written' : 'read'].add(region);
  }

  private gatherCall(call: SyntaxNode, effects: Effects): void {
    const { symbol, name = '' } = calleeOf(call);
    const callee = this.pointers.functions.get(symbol);
    if (callee) {
      const inner = this.of(bodyOf(callee) ?? callee);
      for (const region of inner.read) effects.read.add(region);
      for (const region of inner.written) effects.written.add(region);
      effects.forgets ||= inner.forgets;
      effects.hasBarrier ||= inner.hasBarrier;
      effects.isNotable = true;
      return;
    }
    const builtin = builtinNamed(name);
    const { role } = builtin;
    effects.isNotable ||= role !== 'id';
    effects.hasBarrier ||= role === 'barrier' || role === 'collective';
    effects.forgets ||= /barrier|collective|fence/.test(role);
    if (role === 'free' || name === 'printf') return;
    const pointers = call.children.slice(1).filter(({ type }) => type.kind === 'pointer');
    for (const [at, pointer] of pointers.entries()) {
      const onlyReads =
        builtin.role === 'vector' ? !builtin.writes : role === 'async-copy' && at > 0;
      this.touch(effects, this.pointers.targetOf(pointer), !onlyReads);
    }
  }
}
