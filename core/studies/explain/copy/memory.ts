/** Reads and writes of variables and of memory. */
import { bare, descendants, type SyntaxNode } from '../../../workload/syntax/tree.ts';
import { spell, spellPointerTo, type CType } from '../../../workload/syntax/types.ts';
import type { Span } from './model.ts';
import { baseOf, isPartOfBase, variableOf } from './pointers.ts';
import type { Reference, Site } from './registers.ts';
import { constant, isConstant, plus, WIDEST_BYTES, type Value } from './values.ts';
import type { Walk } from './walk.ts';

export interface Lvalue {
  read(): Value;
  write(value: Value): void;
  /** Call last. `assignment` is the plain `=` that wrote it. */
  finish(assignment?: SyntaxNode): void;
}

export const UNTRACEABLE =
  'An access through a pointer whose memory cannot be told from the source';

const pointeeOf = ({ type }: SyntaxNode): CType => (type.kind === 'pointer' ? type.to : type);

export function freshValue({ flow }: Walk, type: CType, depth = flow.depth): Value {
  return flow.atoms.fresh(depth, type.kind === 'pointer' ? type.to.alignment : 1);
}

function lanesOf(name: string, count: number): number[] {
  const all = [...Array(count === 3 ? 4 : count).keys()];
  if (name === 'lo' || name === 'hi')
    return all.filter((lane) => lane < all.length / 2 === (name === 'lo'));
  if (name === 'even' || name === 'odd')
    return all.filter((lane) => lane % 2 === +(name === 'odd'));
  if (/^s/i.test(name)) return Array.from(name.slice(1), (digit) => parseInt(digit, 16));
  return Array.from(name, (letter) => 'xyzwrgba'.indexOf(letter) % 4);
}

function offsetOfMember(member: SyntaxNode): number {
  const record = pointeeOf(member.children[0]);
  const fields = record.kind === 'struct' ? record.fields : [];
  return fields.find(({ name }) => name === (member.name ?? ''))?.offset ?? 0;
}

/** Only the outermost index is checked: code may well run through all rows by the last one. */
function checkPrivateIndex(walk: Walk, element: SyntaxNode, index: SyntaxNode, writes: boolean) {
  const { kind, type, name = '', symbol } = bare(baseOf(element));
  const isPrivate = walk.pointers.regionOfVariable(symbol) === undefined;
  if (kind !== 'DeclRefExpr' || type.kind !== 'array' || !isPrivate) return;
  const check = walk.hooks.addCheck(element, writes, { name, length: type.length });
  walk.edits.wrap(index, `cs_index(cs, ${check}, ${type.length}, (`, '))');
}

/** `use` is absent where only the address is taken, which may lie past the end. */
export function addressOf(walk: Walk, node: SyntaxNode, use?: 'read' | 'write'): Value {
  if (node.kind === 'DeclRefExpr') {
    const alignment = node.type.space === 'local' ? WIDEST_BYTES : node.type.alignment;
    return walk.flow.atoms.resultOf(`&${node.symbol}`, [], alignment);
  }
  if (!isPartOfBase(node)) return walk.evaluate(node);
  const base = baseOf(node);
  const array = base.operator === 'ArrayToPointerDecay' ? base.children[0] : undefined;
  const isIndirect = base.type.kind === 'pointer' && node.kind !== 'ParenExpr' && !array;
  const start = isIndirect ? walk.evaluate(base) : addressOf(walk, array ?? base, use);
  if (node.kind === 'MemberExpr') return plus(start, constant(offsetOfMember(node)));
  if (node.kind !== 'ArraySubscriptExpr') return start;
  const index = node.children[node.children[0] === base ? 1 : 0];
  const position = walk.evaluate(index);
  const address = plus(start, position, node.type.bytes);
  if (isConstant(position)) return address;
  if (use) checkPrivateIndex(walk, node, index, use === 'write');
  return walk.flow.chargeFor(address, node, { instructions: 1 });
}

/** A lane has no address, and a packed field's would lose its alignment: their holder is wrapped. */
function holderOf(lvalue: SyntaxNode): { node: SyntaxNode; isPointer: boolean; bytes: number[] } {
  const { kind, type } = lvalue;
  const base = isPartOfBase(lvalue) ? baseOf(lvalue) : lvalue;
  if (kind === 'ParenExpr') return holderOf(base);
  const whole = pointeeOf(base);
  const isPacked = kind === 'MemberExpr' && whole.alignment < type.alignment;
  const isLane =
    kind === 'ExtVectorElementExpr' ||
    (kind === 'ArraySubscriptExpr' && base.type.kind === 'number');
  const all = (of: CType): number[] => [...Array(of.bytes).keys()];
  if (!isPacked && !isLane) return { node: lvalue, isPointer: false, bytes: all(type) };
  const holder =
    base.type.kind === 'pointer'
      ? { node: base, isPointer: true, bytes: all(whole) }
      : holderOf(base);
  if (isPacked)
    return { ...holder, bytes: holder.bytes.slice(offsetOfMember(lvalue)).slice(0, type.bytes) };
  if (whole.kind !== 'number' || !lvalue.name) return holder;
  const size = whole.bytes / (whole.lanes === 3 ? 4 : whole.lanes);
  const lanes = lanesOf(lvalue.name, whole.lanes);
  return {
    ...holder,
    bytes: lanes.flatMap((lane) => holder.bytes.slice(lane * size, (lane + 1) * size)),
  };
}

function spansOf(bytes: number[]): Span[] {
  const spans: Span[] = [];
  for (const at of [...new Set(bytes)].sort((a, b) => a - b)) {
    const last = spans.at(-1);
    if (last && last.from + last.bytes === at) last.bytes++;
    else spans.push({ from: at, bytes: 1 });
  }
  return spans;
}

/** Of a struct that is copied into a variable, a compiler loads the fields that are used. */
function spansUsedOf({ owner }: Walk, { symbol, type }: SyntaxNode): Span[] | undefined {
  if (type.kind !== 'struct') return undefined;
  const nodes = [...descendants(owner.node)];
  const isUse = (node: SyntaxNode): boolean =>
    node.kind === 'DeclRefExpr' && node.symbol === symbol;
  const members = nodes.filter(({ kind, children }) => kind === 'MemberExpr' && isUse(children[0]));
  if (members.length === 0 || members.length < nodes.filter(isUse).length) return undefined;
  return type.fields
    .filter(({ name }) => members.some((member) => member.name === name))
    .map(({ offset, type: { bytes } }) => ({ from: offset, bytes }));
}

function privateLvalue(walk: Walk, node: SyntaxNode, use: 'read' | 'write'): Lvalue {
  const { flow, pointers } = walk;
  const variable = variableOf(node);
  const isWhole = bare(node) === variable;
  const address = addressOf(walk, node, use);
  const isTracked = variable && !pointers.addressed.has(variable.symbol);
  return {
    read() {
      if (!isTracked)
        return isPartOfBase(bare(node)) || variable ? freshValue(walk, node.type) : address;
      const value = flow.variables.get(variable.symbol) ?? freshValue(walk, variable.type);
      flow.variables.set(variable.symbol, value);
      const part = walk.tree.text.slice(variable.end, node.end);
      return isWhole ? value : flow.atoms.resultOf(part, [value, address]);
    },
    write(value) {
      if (isTracked)
        flow.variables.set(variable.symbol, isWhole ? value : freshValue(walk, variable.type));
    },
    finish: () => undefined,
  };
}

/** `into` is the variable that the value is about to initialise. */
export function locate(
  walk: Walk,
  node: SyntaxNode,
  use: 'read' | 'write',
  into?: SyntaxNode,
): Lvalue {
  const { pointers, registers, hooks, edits } = walk;
  const target = pointers.homeOf(node);
  if (target === 'private' || node.type.kind === 'other') return privateLvalue(walk, node, use);
  const holder = holderOf(node);
  const type = holder.isPointer ? pointeeOf(holder.node) : holder.node.type;
  const cast = target !== 'unknown' && spellPointerTo(type, target.space);
  if (!cast || holder.bytes.length === 0) {
    hooks.leaveOut(node, target === 'unknown' ? UNTRACEABLE : 'An access to a type without a name');
    return privateLvalue(walk, node, use);
  }
  const inner = addressOf(walk, node, use);
  const spans = spansOf(holder.bytes);
  const isPacked = holder.node !== node && bare(node).kind === 'MemberExpr';
  const reference: Reference = {
    ...target,
    node,
    address: isPacked ? plus(inner, constant(-spans[0].from)) : inner,
    spans: (into && !isPacked ? spansUsedOf(walk, into) : undefined) ?? spans,
    alignment: type.alignment,
    isVolatile: type.isVolatile ?? false,
  };
  if (type.isVolatile && target.space === 'global') walk.seen.add('volatile');
  const sites: Site[] = [];
  return {
    read() {
      const { site, value } = registers.load(reference);
      sites.push(site);
      return value;
    },
    write: (value) => void sites.push(registers.store(reference, value)),
    finish(assignment) {
      const { from } = spans[0];
      const bytes = Math.max(...spans.map((span) => span.from + span.bytes)) - from;
      const checker = hooks.checker(target, node, { from, bytes }, sites);
      // `0[p]` and not `(*p)`, which after a cast to a vector would read as a vector's literal.
      if (holder.isPointer) edits.wrap(holder.node, () => `((${cast})${checker()}(`, ')))');
      else edits.wrap(holder.node, () => ` 0[(${cast})${checker()}&(`, '))]');
      if (assignment) noteValue(walk, assignment, sites[0]);
    },
  };
}

/** Work-items that store one and the same value do each other no harm. */
function noteValue({ hooks, edits }: Walk, assignment: SyntaxNode, site: Site): void {
  const { type } = assignment;
  const name = spell(type);
  if (type.kind !== 'number' || type.scalar === 'half' || !name) return;
  hooks.storedTypes.set(name, type.lanes === 3 ? (type.bytes * 3) / 4 : type.bytes);
  edits.wrap(assignment, () => `CS_STORED(cs_stored_${name}, ${hooks.probeOf(site)}, (`, '))');
}
