import { bare, descendants, type SyntaxNode } from '../../../workload/syntax/tree.ts';
import { read } from './expressions.ts';
import type { Loop } from './flow.ts';
import { freshValue } from './memory.ts';
import { BY_SHARED } from './uniformity.ts';
import { isConstant, type Value } from './values.ts';
import type { Walk } from './walk.ts';

const LOOP = /^(For|While|Do)Stmt$/;
const LABEL = /^(Case|Default|Label)Stmt$/;

/** With its semicolon, which clang leaves out. */
function rangeOf(walk: Walk, node: SyntaxNode): { begin: number; end: number } {
  const { kind, begin, end, children } = node;
  if (/^(Compound|Null|Decl)Stmt$/.test(kind)) return node;
  const endsInStatement = /^(If|For|While|Switch|Attributed)Stmt$/.test(kind) || LABEL.test(kind);
  if (endsInStatement) return { begin, end: rangeOf(walk, children[children.length - 1]).end };
  return { begin, end: walk.tree.text.indexOf(';', end) + 1 };
}

/** The jumps that leave a statement. */
function jumpsOutOf({ kind, children }: SyntaxNode): string[] {
  if (/^(Break|Continue|Return|Goto)Stmt$/.test(kind)) return [kind];
  const jumps = children.filter((child) => child.kind.endsWith('Stmt')).flatMap(jumpsOutOf);
  if (LOOP.test(kind)) return jumps.filter((jump) => jump === 'ReturnStmt' || jump === 'GotoStmt');
  return kind === 'SwitchStmt' ? jumps.filter((jump) => jump !== 'BreakStmt') : jumps;
}

/** Starts each of these loops afresh. None is entered twice within one turn of the loop around it. */
export const restartOf = (loops: number[], key: string): string =>
  loops.map((id) => `CS_ENTER(${id}, ${key}); `).join('');

function sequence(walk: Walk, statements: SyntaxNode[]): void {
  const { flow } = walk;
  const first = flow.block;
  statements.forEach((statement, at) => {
    const previous = at > 0 ? statements[at - 1] : undefined;
    const hasFewer = previous && !LABEL.test(statement.kind) && jumpsOutOf(previous).length > 0;
    const pass = hasFewer && flow.open(previous, first);
    walk.execute(statement);
    // A pragma must begin its line.
    if (pass) walk.edits.wrap(rangeOf(walk, statement), `${pass};\n`);
  });
}

function ifStatement(walk: Walk, node: SyntaxNode): void {
  const { flow, registers } = walk;
  const [condition, ...arms] = node.children;
  walk.evaluate(condition);
  flow.charge(node, { instructions: 1 });
  for (const arm of arms) {
    registers.aside(() => {
      const pass = flow.open(node, flow.block);
      walk.execute(arm);
      walk.edits.wrap(rangeOf(walk, arm), `{ ${pass};\n`, ' }');
    });
  }
  for (const arm of arms) flow.forget(walk.effects.of(arm).assigned);
}

/** Of `for (i = 0; i < 16; i++)`. Call after its start, where `i` still has its first value. */
function countedBy(
  walk: Walk,
  node: SyntaxNode,
): { symbol?: string; start: number; limit: SyntaxNode } | undefined {
  if (node.kind !== 'ForStmt') return undefined;
  const [, , condition, step, body] = node.children;
  if (condition.operator !== '<' || step.children.length === 0) return undefined;
  const { symbol } = bare(condition.children[0]);
  const start = walk.flow.variables.get(symbol);
  const addsOne =
    step.operator?.endsWith('++') || (step.operator === '+=' && bare(step.children[1]).value === 1);
  const isCounter = symbol && addsOne && bare(step.children[0]).symbol === symbol;
  if (!isCounter || !start || !isConstant(start) || walk.effects.of(body).assigned.has(symbol))
    return undefined;
  return { symbol, start: start.constant, limit: condition.children[1] };
}

function loopStatement(walk: Walk, node: SyntaxNode, mayUnroll: boolean): void {
  const { flow, registers, effects, edits, owner } = walk;
  const { kind, children } = node;
  const [condition, body] =
    kind === 'ForStmt'
      ? [children[2], children[4]]
      : kind === 'DoStmt'
        ? children.toReversed()
        : children;
  const step = kind === 'ForStmt' ? children[3] : undefined;
  if (kind === 'ForStmt') walk.execute(children[0]);
  const repeated = { ...node, children: [condition, body, ...(step ? [step] : [])] };
  const id = owner.loops.push(owner.loops.length) - 1;
  (flow.loops.at(-1)?.inner ?? owner.outerLoops).push(id);
  const loop: Loop = {
    id,
    depth: flow.depth,
    effects: effects.of(repeated),
    entry: flow.block,
    sure: new Map(),
    inner: [],
  };
  const counter = mayUnroll ? countedBy(walk, node) : undefined;
  const { assigned, hasBarrier } = loop.effects;

  // A variable that is first read inside the loop must not seem to change there.
  for (const each of descendants(repeated)) {
    const isUnset = each.kind === 'DeclRefExpr' && !flow.variables.has(each.symbol);
    if (isUnset && !assigned.has(each.symbol))
      flow.variables.set(each.symbol, freshValue(walk, each.type));
  }
  registers.inLoop(loop, () => {
    flow.forget(assigned);
    const pass = flow.open(node, loop.entry, true);
    const turn = flow.block;
    loop.sure.set(turn, `cs_t${id} == 0`);
    /** A plain test or step is counted with the body. */
    const header = (part: SyntaxNode, isFirst?: string): Value => {
      const own = effects.of(part).isNotable && flow.open(node, loop.entry, true);
      if (!own) flow.block = turn;
      else if (isFirst) loop.sure.set(flow.block, isFirst);
      const value = walk.evaluate(part, part === condition);
      if (own) edits.wrap(part, `(${own}, `, ')');
      flow.block = turn;
      return value;
    };
    if (kind !== 'DoStmt') header(condition, `cs_t${id} == ~0u`);
    const variable = flow.variables.get(counter?.symbol);
    const limit =
      counter &&
      !effects.of(counter.limit).isNotable &&
      effects.of(counter.limit).assigned.size === 0
        ? walk.evaluate(counter.limit)
        : undefined;
    if (counter && variable && limit && isConstant(limit) && jumpsOutOf(body).length === 0)
      loop.counted = { variable, start: counter.start, turns: limit.constant - counter.start };
    flow.charge(node, { instructions: 1 });
    registers.aside(() => walk.execute(body));
    flow.forget(effects.of(body).assigned);
    if (kind === 'DoStmt') header(condition);
    if (step) header(step);

    // A loop that searches memory might never end once it has strayed from it.
    const isOpen = effects.of(condition).isNotable || jumpsOutOf(body).length > 0;
    const exits = [
      isOpen && !hasBarrier ? 'CS_LEAVE_IF_LOST ' : '',
      walk.uniformity.of(node) & BY_SHARED ? 'CS_LEAVE_IN_TRIAL ' : '',
    ];
    const restart = restartOf(loop.inner, flow.key);
    edits.wrap(rangeOf(walk, body), `{ cs_t${id}++; ${exits.join('')}${restart}${pass};\n`, ' }');
  });
  flow.forget(assigned);
}

function switchStatement(walk: Walk, node: SyntaxNode): void {
  const { flow, registers } = walk;
  const [subject, body] = node.children;
  walk.evaluate(subject);
  flow.charge(node, { instructions: 2 });
  const { assigned } = walk.effects.of(body);
  // Any case may be the first to run, so each starts from what is known here.
  const cases: SyntaxNode[][] = [];
  for (const statement of body.kind === 'CompoundStmt' ? body.children : [body]) {
    if (cases.length === 0 || LABEL.test(statement.kind)) cases.push([]);
    cases[cases.length - 1].push(statement);
  }
  for (const statements of cases) {
    flow.forget(assigned);
    registers.aside(() => sequence(walk, statements));
  }
  flow.forget(assigned);
}

function labelled(walk: Walk, node: SyntaxNode): void {
  const { flow, owner, tree } = walk;
  const inner = node.children[node.children.length - 1];
  let restart = (): string => '';
  if (node.kind === 'LabelStmt') {
    flow.variables.clear();
    flow.forgetComputed();
    walk.registers.forgetAll();
    const loop = flow.loops.at(-1);
    // A jump backwards makes a loop, whose turns must not be taken for one.
    if (
      new RegExp(`\\bgoto\\s+${node.name}\\b`).test(tree.text.slice(node.begin, owner.node.end))
    ) {
      const [base, { key }] = [loop ? `cs_h${loop.id}` : 'cs_key', flow];
      restart = () =>
        `${base} = cs_mix(${base}); ${restartOf(loop?.inner ?? owner.outerLoops, key)}`;
    }
  }
  if (node.kind !== 'LabelStmt' && LABEL.test(inner.kind)) return walk.execute(inner);
  const pass = flow.open(node, flow.block);
  walk.execute(inner);
  walk.edits.wrap(rangeOf(walk, inner), () => `${restart()}${pass};\n`);
}

function declare(walk: Walk, statement: SyntaxNode): void {
  for (const variable of statement.children.filter(({ kind }) => kind === 'VarDecl')) {
    const { symbol, name, type } = variable;
    const region = walk.pointers.regionOfVariable(symbol);
    const start = variable.children.at(0);
    if (region !== undefined) {
      walk.edits.wrap(statement, '', ` CS_REGION(${region}, ${name});`);
    } else if (start && type.space !== 'constant') {
      const isCopy = start.operator === 'LValueToRValue';
      walk.flow.variables.set(
        symbol,
        isCopy ? read(walk, start.children[0], variable) : walk.evaluate(start),
      );
    } else {
      walk.flow.variables.set(symbol, freshValue(walk, type));
    }
  }
}

export function execute(walk: Walk, node: SyntaxNode): void {
  const { kind, children } = node;
  if (LOOP.test(kind)) return loopStatement(walk, node, true);
  if (LABEL.test(kind)) return labelled(walk, node);
  switch (kind) {
    case 'CompoundStmt':
      return sequence(walk, children);
    case 'DeclStmt':
      return declare(walk, node);
    case 'IfStmt':
      return ifStatement(walk, node);
    case 'SwitchStmt':
      return switchStatement(walk, node);
    case 'AttributedStmt': {
      const [inner] = children;
      if (!LOOP.test(inner.kind)) return walk.execute(inner);
      const hint = walk.tree.text.slice(node.begin, inner.begin);
      return loopStatement(walk, inner, !/nounroll|unroll(_hint)?\W+1\b/.test(hint));
    }
    case 'ReturnStmt':
      for (const result of children) walk.evaluate(result);
      if (walk.owner.node !== walk.kernel) return;
      walk.edits.replace(node.begin, node.begin + 'return'.length, '');
      return walk.edits.wrap(rangeOf(walk, node), '{ ', ' goto cs_end; }');
    case 'GCCAsmStmt':
      for (const operand of children) walk.evaluate(operand);
      walk.hooks.leaveOut(node, 'Inline assembly');
      walk.flow.forget(walk.effects.of(node).assigned);
      return walk.registers.suffer(walk.effects.of(node));
    default:
      walk.evaluate(node, false);
  }
}
