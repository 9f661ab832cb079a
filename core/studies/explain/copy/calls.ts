/** Calls of helpers and of built-ins. Their arguments have been walked. */
import {
  bare,
  bodyOf,
  calleeOf,
  isKernel,
  placeOf,
  type SyntaxNode,
} from '../../../workload/syntax/tree.ts';
import { isFloating, spell, spellPointerTo, type CType } from '../../../workload/syntax/types.ts';
import { COSTLY_INSTRUCTIONS, flopsOf, lanesIn } from './arithmetic.ts';
import { builtinNamed, type Builtin } from './builtins.ts';
import { freshValue, UNTRACEABLE } from './memory.ts';
import type { Reference, Site } from './registers.ts';
import { BY_ID } from './uniformity.ts';
import { constant, isConstant, plus, WIDEST_BYTES, type Value } from './values.ts';
import type { Walk } from './walk.ts';

interface Call {
  walk: Walk;
  node: SyntaxNode;
  name: string;
  args: SyntaxNode[];
  values: Value[];
}

/** A pointer argument as it was written, before it was converted for the call. */
function asGiven(node: SyntaxNode): SyntaxNode {
  const isConversion = node.kind === 'ImplicitCastExpr' && node.children[0].type.kind === 'pointer';
  return isConversion && node.operator !== 'LValueToRValue' ? asGiven(node.children[0]) : node;
}

type Pointed = Reference & { cast: string; element: CType };

/** `count` elements where an argument points. Undefined for memory that is not followed. */
function pointedBy({ walk, node, args, values }: Call, at: number, count = 1): Pointed | undefined {
  const pointer = asGiven(args[at]);
  const target = walk.pointers.targetOf(pointer);
  if (target === 'private' || pointer.type.kind !== 'pointer') return undefined;
  const wanted = args[at].type;
  const element =
    pointer.type.to.bytes === 0 && wanted.kind === 'pointer' ? wanted.to : pointer.type.to;
  const cast = target !== 'unknown' && spellPointerTo(element, target.space);
  if (!cast) return void walk.hooks.leaveOut(node, UNTRACEABLE);
  const spans = [{ from: 0, bytes: count * element.bytes }];
  const place = { node, address: values[at], spans, alignment: WIDEST_BYTES };
  return { ...target, ...place, isVolatile: false, cast, element };
}

function wrapPointer({ walk, node, args }: Call, at: number, pointed: Pointed, site: Site): void {
  const checker = walk.hooks.checker(pointed, node, pointed.spans[0], [site]);
  walk.edits.wrap(args[at], () => `(${pointed.cast})${checker()}(`, '))');
}

/** `vload4(i, p)` becomes `vload4(0, checked((i) * 4 + (p)))`. */
function vectorAccess(
  call: Call,
  { writes, lanes, step }: Extract<Builtin, { role: 'vector' }>,
): Value {
  const { walk, node, args, values } = call;
  const at = args.length - 1;
  const pointed = pointedBy(call, at, lanes);
  if (!pointed) return freshValue(walk, node.type);
  pointed.address = plus(pointed.address, values[at - 1], step * pointed.element.bytes);
  const { site, value } = writes
    ? { site: walk.registers.store(pointed, freshValue(walk, node.type)), value: constant(0) }
    : walk.registers.load(pointed);
  const checker = walk.hooks.checker(pointed, node, pointed.spans[0], [site]);
  const [offset, pointer] = [args[at - 1], args[at]];
  walk.edits.replace(offset.end, pointer.begin, `) * ${step} + (${pointed.cast})(`);
  const both = { begin: offset.begin, end: pointer.end };
  walk.edits.wrap(both, () => `0, (${pointed.cast})${checker()}((size_t)(`, ')))');
  return value;
}

function atomic(call: Call, isUsed: boolean): void {
  const { walk, name } = call;
  const pointed = pointedBy(call, 0);
  if (!pointed) return;
  wrapPointer(call, 0, pointed, walk.registers.add(pointed, 'atomic'));
  if (isUsed) walk.seen.add('atomic result');
  if (pointed.space !== 'global') return;
  if (isUsed) walk.seen.add('global atomic');
  if (isUsed && /xchg|exchange|load|flag/.test(name)) walk.seen.add('lock');
}

/** Counted as if the group's work-items took the elements in turn. */
function asyncCopy(call: Call): void {
  const { walk, node, name, args } = call;
  const [to, from] = [pointedBy(call, 0), pointedBy(call, 1)];
  if (!to || !from) return;
  const stride = args.length === 5 ? ['stride'] : [];
  const sides = [to, from].map((side, at) => {
    const site = walk.registers.add({ ...side, isVolatile: true }, at === 0 ? 'store' : 'load');
    Object.assign(site, { conditions: ['1'], key: 'cs_key', loops: [], isAsync: true });
    const step = side.space === 'global' ? (stride.at(0) ?? '1') : '1';
    const element = (index: string): string => `(${at === 0 ? 'to' : 'from'} + ${index} * ${step})`;
    const noted = walk.hooks.checker(side, node, side.spans[0], [site]);
    const quiet = walk.hooks.checker(side, node, side.spans[0], []);
    const fits = (index: string): string =>
      `${quiet()}${element(index)}) == (__${side.space} char *)${element(index)}`;
    return {
      visit: () => `${noted()}${element('at')});`,
      fits: () => `${fits('0')} && ${fits('(count - 1)')}`,
    };
  });
  const helper = `cs_copy${walk.hooks.helpers.length}`;
  const sizes = ['count', ...stride];
  walk.hooks.helpers.push(
    () => `event_t ${helper}(CS_STATE, uint cs_key, ${to.cast}to, const ${from.cast.replace(' const', '')}from,
    ${sizes.map((size) => `size_t ${size}`).join(', ')}, event_t event) {
  for (size_t at = cs->item; at < count; at += cs->items, cs_key += CS_STEP << 4) {
    ${sides.map(({ visit }) => visit()).join('\n    ')}
  }
  if (count > 0 && !(${sides.map(({ fits }) => fits()).join(' && ')})) count = 0;
  return ${name}(to, from, ${sizes.join(', ')}, event);
}`,
  );
  walk.edits.replace(node.begin, args[0].begin, `${helper}(cs, ${walk.flow.key}, `);
}

function image({ walk, node, args }: Call, writes: boolean): void {
  walk.flow.charge(node, { [writes ? 'imageWrites' : 'imageReads']: 1, instructions: 1 });
  walk.hooks.leaveOut(node, 'The transactions of images, whose layout is the driver’s own');
  const { kind, type, name = '' } = bare(args[0]);
  const isPlain = type.kind === 'other' && type.name === 'image2d_t' && kind === 'DeclRefExpr';
  // A sampler says itself what lies beyond the edge.
  if (!isPlain || args.length !== (writes ? 3 : 2)) return;
  const check = walk.hooks.addCheck(node, writes, { name, length: null });
  walk.edits.wrap(args[1], `cs_pixel(cs, ${check}, get_image_dim(${name}), (`, '))');
}

function barrier({ walk, node }: Call): void {
  const { flow, uniformity, tree } = walk;
  const causes = uniformity.of(node);
  const probe = causes === 0 ? 0 : flow.probes.length;
  const place = { ...placeOf(tree, node.begin), counter: flow.block };
  if (probe) flow.probes.push({ kind: 'barrier', ...place, byTrial: causes === BY_ID });
  flow.charge(node, { barriers: 1, instructions: 1 });
  walk.edits.wrap(node, `CS_BARRIER(${probe}, ${spell(node.type)}, `, ')');
}

function arithmetic(call: Call, cost: Extract<Builtin, { role: 'arithmetic' }>): Value {
  const { walk, node, name, args, values } = call;
  const { type } = args[0];
  const lanes = Math.max(...args.map((arg) => lanesIn(arg.type)));
  const flops = isFloating(type) ? cost.flops * lanes - cost.saved : 0;
  const costlyOps = { no: 0, once: 1, each: lanes }[cost.costly];
  const operations = {
    ...flopsOf(walk, type, flops),
    integerOps: isFloating(type) ? 0 : lanes,
    costlyOps,
    instructions: Math.max(lanes, Math.ceil(flops / 2)) + (COSTLY_INSTRUCTIONS - 1) * costlyOps,
  };
  const output = args.findIndex((arg) => arg.type.kind === 'pointer');
  const pointed = output < 0 ? undefined : pointedBy(call, output);
  if (pointed)
    wrapPointer(call, output, pointed, walk.registers.store(pointed, freshValue(walk, type)));
  const value = walk.flow.atoms.resultOf(name, values);
  return values.every(isConstant) ? value : walk.flow.chargeFor(value, node, operations);
}

function helperCall({ walk, node, args }: Call, callee: SyntaxNode): void {
  const opening = walk.tree.text.indexOf('(', node.children[0].end) + 1;
  // A kernel may take no pointer to private memory.
  const state = isKernel(callee) ? '(ulong)(size_t)cs' : 'cs';
  const key = `${walk.flow.key} + ${node.begin}u * (CS_STEP << 4)`;
  walk.edits.replace(opening, opening, `${state}, ${key}${args.length > 0 ? ', ' : ''}`);
  if (!walk.callers.has(callee)) walk.callers.set(callee, walk.flow.block);
  walk.registers.suffer(walk.effects.of(bodyOf(callee) ?? callee));
}

export function walkCall(walk: Walk, node: SyntaxNode, isUsed: boolean): Value {
  const { flow, hooks, registers } = walk;
  const { symbol, name = '' } = calleeOf(node);
  const args = node.children.slice(1);
  const call = { walk, node, name, args, values: args.map((arg) => walk.evaluate(arg)) };
  const callee = walk.pointers.functions.get(symbol);
  if (callee) {
    helperCall(call, callee);
    const { read, written, forgets } = walk.effects.of(bodyOf(callee) ?? callee);
    const isPure =
      !forgets &&
      read.size + written.size === 0 &&
      args.every(({ type }) => type.kind === 'number');
    return isPure ? flow.atoms.resultOf(name, call.values) : freshValue(walk, node.type);
  }

  const isForeign = walk.tree.unknownFunctions.includes(name);
  const builtin: Builtin = isForeign ? { role: 'unknown' } : builtinNamed(name);
  switch (builtin.role) {
    case 'id':
      return flow.chargeFor(flow.atoms.resultOf(name, call.values), node, { instructions: 3 });
    case 'free':
      return flow.atoms.resultOf(name, call.values);
    case 'arithmetic':
      return arithmetic(call, builtin);
    case 'vector':
      return vectorAccess(call, builtin);
    case 'image-read':
    case 'image-write':
      image(call, builtin.role === 'image-write');
      return freshValue(walk, node.type);
    case 'atomic':
      atomic(call, isUsed);
      break;
    case 'async-copy':
      asyncCopy(call);
      break;
    case 'collective':
      hooks.leaveOut(node, `The arithmetic and the local memory inside ${name}`);
      barrier(call);
      break;
    case 'barrier':
      barrier(call);
      break;
    case 'sub-group-barrier':
      walk.seen.add('sub-group barrier');
      break;
    case 'fence':
      if (name !== 'wait_group_events') walk.seen.add('fence');
      break;
    case 'sub-group':
      flow.charge(node, { instructions: 1 });
      if (/reduce|scan/.test(name)) hooks.leaveOut(node, `The arithmetic inside ${name}`);
      break;
    case 'unknown':
      hooks.leaveOut(node, `What ${name} does`);
      if (/sub_?group|shfl|sync|barrier/i.test(name)) walk.seen.add('sub-group barrier');
  }
  registers.suffer(walk.effects.of(node));
  return freshValue(walk, node.type);
}
