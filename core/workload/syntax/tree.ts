/** A program as clang parsed it, after the preprocessor. */
import type { CType } from './types.ts';

export interface SyntaxNode {
  /** clang's name for it, such as `ForStmt`. An absent part, as of `for (;;)`, is `Absent`. */
  kind: string;
  /** Offsets into the tree's text. */
  begin: number;
  end: number;
  type: CType;
  children: SyntaxNode[];
  /** A declaration's attributes, such as `OpenCLKernelAttr`. */
  attributes: SyntaxNode[];
  /** Of a declaration, of what a `DeclRefExpr` names, of a member, or of a vector's lanes. */
  name?: string;
  /** Where a declaration's name begins. */
  nameAt?: number;
  /** Tells variables and functions apart: the same on a declaration and on each use of it. */
  symbol?: string;
  /** An operator's, or the kind of a cast, such as `LValueToRValue`. */
  operator?: string;
  /** Of a literal or an enumerator. */
  value?: number;
}

export interface SourcePlace {
  file: string;
  line: number;
}

export interface SyntaxTree {
  /** The program and its headers as one text, which the device's own compiler can build. */
  text: string;
  /** For each line of the text: its offset, and where the user wrote it. */
  lines: (SourcePlace & { offset: number })[];
  /** Those of the text itself, without OpenCL's own. */
  declarations: SyntaxNode[];
  /** Functions that only the device's compiler knows. Their results were taken to be `int`. */
  unknownFunctions: string[];
}

export function placeOf({ lines }: SyntaxTree, offset: number): SourcePlace {
  let [low, high] = [0, lines.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (lines[middle].offset <= offset) low = middle;
    else high = middle - 1;
  }
  return { file: lines[low].file, line: lines[low].line };
}

export const textOf = ({ text }: SyntaxTree, { begin, end }: SyntaxNode): string =>
  text.slice(begin, end).replace(/\s+/g, ' ');

/** The node and all below it, in the order of the source. */
export function* descendants(node: SyntaxNode): Generator<SyntaxNode> {
  const pending = [node];
  for (let next = pending.pop(); next; next = pending.pop()) {
    yield next;
    for (let at = next.children.length; at-- > 0;) pending.push(next.children[at]);
  }
}

/** Without parentheses and implicit casts. */
export function bare(node: SyntaxNode): SyntaxNode {
  return /^(ParenExpr|ImplicitCastExpr|ConstantExpr)$/.test(node.kind)
    ? bare(node.children[0])
    : node;
}

export const bodyOf = ({ kind, children }: SyntaxNode): SyntaxNode | undefined =>
  kind === 'FunctionDecl' ? children.find((child) => child.kind === 'CompoundStmt') : undefined;

export const parametersOf = ({ children }: SyntaxNode): SyntaxNode[] =>
  children.filter(({ kind }) => kind === 'ParmVarDecl');

export const isKernel = ({ attributes }: SyntaxNode): boolean =>
  attributes.some(({ kind }) => kind === 'OpenCLKernelAttr');

export const kernelsOf = ({ declarations }: SyntaxTree): SyntaxNode[] =>
  declarations.filter((node) => isKernel(node) && bodyOf(node));

/** The `DeclRefExpr` that a call names. */
export const calleeOf = (call: SyntaxNode): SyntaxNode => bare(call.children[0]);
