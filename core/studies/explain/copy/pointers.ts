/** Which memory each pointer of a kernel may lead to, wherever in the code it is set. */
import {
  bare,
  bodyOf,
  calleeOf,
  descendants,
  parametersOf,
  type SyntaxNode,
  type SyntaxTree,
} from '../../../workload/syntax/tree.ts';
import type { CType, Space } from '../../../workload/syntax/types.ts';
import type { MemorySpace, Region } from './model.ts';

/** `regions` are all of one space, and never empty. */
export interface Target {
  space: MemorySpace;
  regions: number[];
}

type Origin = number | 'private' | 'unknown';

const isShared = (space?: Space): space is MemorySpace =>
  space === 'global' || space === 'constant' || space === 'local';

const elementOf = (type: CType): CType => (type.kind === 'array' ? elementOf(type.of) : type);

/** The part of `a[i]`, `*p`, `p->x` or `v.x` that says where it lies. */
export const baseOf = ({ kind, children }: SyntaxNode): SyntaxNode =>
  kind === 'ArraySubscriptExpr' && children[1].type.kind === 'pointer' ? children[1] : children[0];

export const isPartOfBase = ({ kind, operator }: SyntaxNode): boolean =>
  /^(ArraySubscript|Member|ExtVectorElement|Paren)Expr$/.test(kind) ||
  (kind === 'UnaryOperator' && operator === '*');

/** The variable that an lvalue is a part of, unless a pointer leads to it. */
export function variableOf(node: SyntaxNode): SyntaxNode | undefined {
  if (node.kind === 'DeclRefExpr') return node;
  const isInside = isPartOfBase(node) && baseOf(node).type.kind !== 'pointer';
  return isInside || node.kind === 'ParenExpr' ? variableOf(baseOf(node)) : undefined;
}

export class Pointers {
  /** The kernel, and all that it calls, by symbol. */
  readonly functions = new Map<string | undefined, SyntaxNode>();
  readonly regions: (Region & { declaration: SyntaxNode })[] = [];
  /** Variables whose address is taken, so that they can change unseen. */
  readonly addressed = new Set<string | undefined>();
  private readonly regionOf = new Map<string | undefined, number>();
  private readonly origins = new Map<string | undefined, Set<Origin>>();

  constructor(tree: SyntaxTree, kernel: SyntaxNode) {
    const defined = new Map(tree.declarations.filter(bodyOf).map((node) => [node.symbol, node]));
    const outer = new Map(tree.declarations.map((node) => [node.symbol, node]));
    parametersOf(kernel).forEach((parameter, argument) => {
      if (parameter.type.kind !== 'pointer') return;
      this.origins.set(parameter.symbol, new Set([this.regions.length]));
      this.addRegion(parameter, parameter.type.to, argument);
    });
    const flows: [symbol: string | undefined, value: SyntaxNode][] = [];
    this.functions.set(kernel.symbol, kernel);
    for (const owner of this.functions.values()) {
      for (const node of descendants(owner)) {
        const { kind, operator, children } = node;
        const variable = kind === 'DeclRefExpr' ? outer.get(node.symbol) : node;
        if (variable?.kind === 'VarDecl') this.addRegion(variable, variable.type, null);
        if (operator === 'ArrayToPointerDecay' || (kind === 'UnaryOperator' && operator === '&'))
          this.addressed.add(variableOf(children[0])?.symbol);
        if (kind === 'VarDecl' && children.length > 0) flows.push([node.symbol, children[0]]);
        if (kind === 'ReturnStmt' && children.length > 0) flows.push([owner.symbol, children[0]]);
        if (operator === '=') flows.push([bare(children[0]).symbol, children[1]]);
        const callee = kind === 'CallExpr' && defined.get(calleeOf(node).symbol);
        if (!callee) continue;
        this.functions.set(callee.symbol, callee);
        parametersOf(callee).forEach(({ symbol }, at) => flows.push([symbol, children[at + 1]]));
      }
    }
    this.follow(flows.filter(([symbol, { type }]) => symbol && type.kind === 'pointer'));
  }

  /** The region that is this variable. */
  regionOfVariable(symbol: string | undefined): number | undefined {
    return this.regionOf.get(symbol);
  }

  /** Where an lvalue lies. `unknown`: outside private memory, in a place that cannot be told. */
  homeOf(lvalue: SyntaxNode): Target | 'private' | 'unknown' {
    let whole = lvalue;
    // One lane of a vector is typed without its space.
    while (!whole.type.space && isPartOfBase(whole)) {
      whole = baseOf(whole);
      if (whole.type.kind === 'pointer') return this.targetOf(whole);
    }
    return this.targetAmong(this.ofLvalue(whole), whole.type.space);
  }

  targetOf(pointer: SyntaxNode): Target | 'private' | 'unknown' {
    const { type } = pointer;
    return this.targetAmong(
      this.ofPointer(pointer),
      type.kind === 'pointer' ? type.to.space : undefined,
    );
  }

  /** Whether a compiler must fear that they overlap. Like NVIDIA's, it draws nothing from types. */
  mayOverlap(first: Iterable<number>, second: readonly number[]): boolean {
    const isLoose = (index: number): boolean =>
      this.regions[index].argument !== null && !this.regions[index].declaration.type.isRestrict;
    return [...first].some((a) =>
      second.some(
        (b) =>
          a === b || (this.regions[a].space === this.regions[b].space && isLoose(a) && isLoose(b)),
      ),
    );
  }

  private addRegion(declaration: SyntaxNode, type: CType, argument: number | null): void {
    const { space, bytes } = type;
    const { name = '', symbol } = declaration;
    if (!isShared(space) || this.regionOf.has(symbol)) return;
    if (argument === null && type.kind === 'other') return;
    if (argument === null) this.regionOf.set(symbol, this.regions.length);
    const elementBytes = elementOf(type).bytes || 1;
    this.regions.push({ name, space, argument, bytes, elementBytes, declaration });
  }

  private follow(flows: [string | undefined, SyntaxNode][]): void {
    for (let hasGrown = true; hasGrown;) {
      hasGrown = false;
      for (const [symbol, value] of flows) {
        const before = this.origins.get(symbol) ?? new Set();
        const after = new Set([...before, ...this.ofPointer(value)]);
        this.origins.set(symbol, after);
        hasGrown ||= after.size > before.size;
      }
    }
  }

  private targetAmong(origins: Origin[], declared?: Space): Target | 'private' | 'unknown' {
    if (declared === undefined || declared === 'private') return 'private';
    if (origins.length > 0 && origins.every((origin) => origin === 'private')) return 'private';
    const known = [...new Set(origins.filter((origin) => typeof origin === 'number'))];
    const isWhole = known.length > 0 && origins.every((origin) => typeof origin === 'number');
    const space = isShared(declared) ? declared : this.regions.at(known[0])?.space;
    if (space && isWhole && known.every((index) => this.regions[index].space === space))
      return { space, regions: known.sort((a, b) => a - b) };
    // A string lies in constant memory too, and is no region.
    if (declared !== 'global' && declared !== 'local') return 'unknown';
    const regions = this.regions.flatMap((each, index) => (each.space === declared ? [index] : []));
    return regions.length > 0 ? { space: declared, regions } : 'unknown';
  }

  private ofLvalue(node: SyntaxNode): Origin[] {
    if (node.kind === 'DeclRefExpr') return [this.regionOf.get(node.symbol) ?? 'private'];
    if (!isPartOfBase(node)) return ['private'];
    const base = baseOf(node);
    const isIndirect = base.type.kind === 'pointer' && node.kind !== 'ParenExpr';
    return isIndirect ? this.ofPointer(base) : this.ofLvalue(base);
  }

  private ofPointer(node: SyntaxNode): Origin[] {
    const { kind, operator, children } = node;
    if (kind === 'DeclRefExpr' || kind === 'CallExpr') {
      const { symbol } = kind === 'CallExpr' ? calleeOf(node) : node;
      const isHidden =
        kind === 'CallExpr'
          ? !this.functions.has(symbol)
          : this.addressed.has(symbol) || this.regionOf.has(symbol);
      return isHidden ? ['unknown'] : [...(this.origins.get(symbol) ?? [])];
    }
    if (operator === 'NullToPointer') return [];
    if (operator === 'ArrayToPointerDecay' || operator === '&') return this.ofLvalue(children[0]);
    const isLoaded = isPartOfBase(node) && kind !== 'ParenExpr';
    const sources = children.filter(({ type }) => type.kind === 'pointer');
    if (isLoaded || sources.length === 0) return ['unknown'];
    return sources.flatMap((source) => this.ofPointer(source));
  }
}
