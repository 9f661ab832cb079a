import type { SyntaxNode, SyntaxTree } from '../../../workload/syntax/tree.ts';
import type { Edits } from './edits.ts';
import type { EffectTable } from './effects.ts';
import type { Flow } from './flow.ts';
import type { Hooks } from './hooks.ts';
import type { Pointers } from './pointers.ts';
import type { Registers } from './registers.ts';
import type { Uniformity } from './uniformity.ts';
import type { Value } from './values.ts';

/** One walk through a kernel and its helpers, in the order of execution, which edits as it goes. */
export interface Walk {
  tree: SyntaxTree;
  kernel: SyntaxNode;
  pointers: Pointers;
  effects: EffectTable;
  uniformity: Uniformity;
  flow: Flow;
  registers: Registers;
  hooks: Hooks;
  edits: Edits;
  /** For each helper, the first block that calls it. */
  callers: Map<SyntaxNode, number>;
  /** What the kernel was seen to do. */
  seen: Set<
    'fence' | 'global atomic' | 'atomic result' | 'lock' | 'volatile' | 'sub-group barrier'
  >;
  /** The function being walked. */
  owner: { node: SyntaxNode; loops: number[]; outerLoops: number[]; meansDoubles: boolean };
  /** These two let the parts of the walk call each other. `isUsed` is false for a whole statement. */
  evaluate(expression: SyntaxNode, isUsed?: boolean): Value;
  execute(statement: SyntaxNode): void;
}
