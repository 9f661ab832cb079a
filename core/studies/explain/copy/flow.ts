/** Where the walk through a kernel stands: its block, its loops, and what is known there. */
import { placeOf, type SyntaxNode, type SyntaxTree } from '../../../workload/syntax/tree.ts';
import type { Effects } from './effects.ts';
import { OPERATIONS, type Operations, type Probe, type Work } from './model.ts';
import { Atoms, depthOf, keyOf, type Value } from './values.ts';

export interface Loop {
  id: number;
  /** How many loops are around it. */
  depth: number;
  effects: Effects;
  /** The block that enters it. */
  entry: number;
  /** The blocks that every turn runs, each with the test for its first run. */
  sure: Map<number, string>;
  /** Where it counts up by one between constants, and may be unrolled. */
  counted?: { variable: Value; start: number; turns: number };
  /** The loops directly inside it. */
  inner: number[];
}

export class Flow {
  readonly atoms = new Atoms();
  readonly probes: Probe[] = [];
  readonly loops: Loop[] = [];
  block = -1;
  variables = new Map<string | undefined, Value>();
  /** The keys of the values that have been computed on every way here, in order. */
  private readonly computed = new Set<string>();
  private readonly work = new Map<string, Work>();

  constructor(private readonly tree: SyntaxTree) {}

  get depth(): number {
    return this.loops.length;
  }

  /** An expression that is equal in work-items that run this code together. */
  get key(): string {
    return Flow.keyIn(this.loops.at(-1));
  }

  static keyIn(loop: Loop | undefined): string {
    return loop ? `CS_KEY(${loop.id})` : 'cs_key';
  }

  /** Makes a new block the present one, and gives the expression that notes a pass through it. */
  open(cause: SyntaxNode, parent: number | null, isLoop = false): string {
    const counter = (this.block = this.probes.length);
    this.probes.push({
      kind: 'block',
      ...placeOf(this.tree, cause.begin),
      counter,
      parent,
      isLoop,
      isEntry: cause.kind === 'FunctionDecl',
    });
    return `CS_PASS(${counter}, ${this.key})`;
  }

  /** Walks code that may be skipped, and forgets what it has computed. */
  aside<Result>(walk: () => Result): Result {
    const { block, variables } = this;
    const known = this.computed.size;
    this.variables = new Map(variables);
    const result = walk();
    Object.assign(this, { block, variables });
    if (this.computed.size > known)
      for (const key of [...this.computed].slice(known)) this.computed.delete(key);
    return result;
  }

  forget(symbols: Iterable<string | undefined>): void {
    for (const symbol of symbols) this.variables.delete(symbol);
  }

  /** For a place that can be jumped to. */
  forgetComputed(): void {
    this.computed.clear();
  }

  charge(node: SyntaxNode, operations: Operations, block = this.block): void {
    const place = placeOf(this.tree, node.begin);
    const key = `${block} ${place.line} ${place.file}`;
    const work = this.work.get(key) ?? { ...place, block, operations: {} };
    this.work.set(key, work);
    for (const name of OPERATIONS)
      if (operations[name]) work.operations[name] = (work.operations[name] ?? 0) + operations[name];
  }

  /** A compiler computes a value once, and before the loops that do not change it. */
  chargeFor(value: Value, node: SyntaxNode, operations: Operations): Value {
    const key = keyOf(value);
    if (this.computed.has(key)) return value;
    this.computed.add(key);
    this.charge(node, operations, this.loops.at(depthOf(value))?.entry);
    return value;
  }

  allWork(): Work[] {
    return [...this.work.values()];
  }
}
