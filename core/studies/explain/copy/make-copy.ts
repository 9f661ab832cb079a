/** Makes the instrumented copy of one kernel from its program's syntax tree. */
import { ClscopeError } from '../../../base/errors.ts';
import {
  bodyOf,
  descendants,
  isKernel,
  parametersOf,
  placeOf,
  type SyntaxNode,
  type SyntaxTree,
} from '../../../workload/syntax/tree.ts';
import type { ProgramSpec } from '../../../workload/program/model.ts';
import type { CType } from '../../../workload/syntax/types.ts';
import { Edits } from './edits.ts';
import { EffectTable } from './effects.ts';
import { evaluate } from './expressions.ts';
import { Flow } from './flow.ts';
import { Hooks } from './hooks.ts';
import { MOST_REGIONS, REGION_UNIT } from './layout.ts';
import { freshValue } from './memory.ts';
import type { KernelCopy } from './model.ts';
import { Pointers } from './pointers.ts';
import { Registers } from './registers.ts';
import { runtimeFor } from './runtime.ts';
import { execute, restartOf } from './statements.ts';
import { Uniformity } from './uniformity.ts';
import type { Walk } from './walk.ts';

const BUFFERS =
  '__global const uint *cs_settings, __global uint *cs_results, __global uint *cs_log';
const FIRST_PRAGMAS = /^(\s*#pragma\s+(OPENCL|STDC)\b.*\n)*/;
/** Unrolled, the hooks take long to build, and count the same. */
const UNROLL = /^[ \t]*#pragma\s+unroll\b.*$/gm;

const refusal = (message: string): ClscopeError =>
  new ClscopeError({ kind: 'unsupported', message });

function holdsDoubles(type: CType): boolean {
  if (type.kind === 'pointer') return holdsDoubles(type.to);
  if (type.kind === 'array') return holdsDoubles(type.of);
  return type.kind === 'number' && type.scalar === 'double';
}

/** Without a variable or a cast of that type, doubles can only come of literals such as `0.5`. */
const meansDoubles = (owner: SyntaxNode): boolean =>
  [...descendants(owner)].some(
    ({ kind, type, name }) =>
      (/VarDecl$|^(DeclRef|CStyleCast|Member)Expr$/.test(kind) && holdsDoubles(type)) ||
      name?.includes('_double'),
  );

/** In front, where no attribute of a parameter can be in the way. */
function addParameters({ tree, edits, kernel }: Walk, declaration: SyntaxNode): void {
  const state = isKernel(declaration) ? 'ulong cs_address' : 'CS_STATE';
  const added = declaration.symbol === kernel.symbol ? BUFFERS : `${state}, uint cs_key`;
  const opening = tree.text.indexOf('(', declaration.nameAt) + 1;
  if (parametersOf(declaration).length > 0) edits.replace(opening, opening, `${added}, `);
  else edits.replace(opening, tree.text.indexOf(')', opening), added);
}

function kernelOpening({ pointers }: Walk): string {
  const bases = pointers.regions.map(({ argument, name }, at) =>
    argument === null || !name ? '' : `cs->base${at} = (size_t)${name};\n`,
  );
  return `cs_State cs_own; CS_STATE = &cs_own;
if (!cs_start(cs, cs_settings, cs_results, cs_log)) return;
cs_find_variables(cs);
uint cs_key = cs_mix(cs_mix(cs->group) + cs->item / 64);
${bases.join('')}`;
}

function walkFunction(walk: Walk, node: SyntaxNode, body: SyntaxNode): void {
  const { flow, registers, tree } = walk;
  const owner = { node, loops: [], outerLoops: [], meansDoubles: meansDoubles(node) };
  walk.owner = owner;
  const parameters = parametersOf(node);
  flow.variables = new Map(parameters.map(({ symbol, type }) => [symbol, freshValue(walk, type)]));
  flow.forgetComputed();
  registers.forgetAll();
  const pass = flow.open(node, walk.callers.get(node) ?? null);
  const isTop = node === walk.kernel;
  if (isTop) flow.charge(node, { instructions: parameters.length + 2 });
  walk.execute(body);

  const state = isKernel(node) ? 'CS_STATE = (__private cs_State *)(size_t)cs_address;\n' : '';
  const turns = walk.owner.loops.map((id) => `uint cs_h${id} = 0, cs_t${id} = 0; `).join('');
  const begin =
    body.begin +
    1 +
    (FIRST_PRAGMAS.exec(tree.text.slice(body.begin + 1, body.end))?.[0].length ?? 0);
  walk.edits.wrap(
    { begin, end: body.end - 1 },
    `\n${isTop ? kernelOpening(walk) : state}${turns}${restartOf(owner.outerLoops, 'cs_key')}${pass};\n`,
    isTop ? '\ncs_end: cs_finish(cs);\n' : '',
  );
}

function startWalk(tree: SyntaxTree, kernel: SyntaxNode): Walk {
  const pointers = new Pointers(tree, kernel);
  const effects = new EffectTable(pointers);
  const flow = new Flow(tree);
  const walk: Walk = {
    ...{ tree, kernel, pointers, effects, flow },
    uniformity: new Uniformity(pointers, effects.of(kernel).written),
    registers: new Registers(flow, pointers),
    hooks: new Hooks(tree, flow),
    edits: new Edits(),
    callers: new Map(),
    seen: new Set(),
    owner: { node: kernel, loops: [], outerLoops: [], meansDoubles: false },
    evaluate: (expression, isUsed) => evaluate(walk, expression, isUsed),
    execute: (statement) => execute(walk, statement),
  };
  return walk;
}

export function makeCopy(tree: SyntaxTree, kernel: SyntaxNode, spec: ProgramSpec): KernelCopy {
  const walk = startWalk(tree, kernel);
  const { pointers, flow, hooks, edits, seen } = walk;
  for (const owner of pointers.functions.values()) {
    if ([...descendants(owner)].some(({ kind }) => kind === 'BlockExpr'))
      throw refusal(
        'It uses blocks, as to enqueue kernels, and what runs in them cannot be followed.',
      );
    walkFunction(walk, owner, bodyOf(owner) ?? owner);
    for (const inner of descendants(bodyOf(owner) ?? owner))
      if (inner.kind === 'FunctionDecl' && pointers.functions.has(inner.symbol))
        addParameters(walk, inner);
  }
  for (const declaration of tree.declarations.filter(({ kind }) => kind === 'FunctionDecl')) {
    const body = bodyOf(declaration);
    if (pointers.functions.has(declaration.symbol)) addParameters(walk, declaration);
    else if (body) edits.replace(body.begin, body.end, '{}');
  }
  hooks.addProbes(walk.registers.sites);
  if (flow.probes.length >= REGION_UNIT || pointers.regions.length > MOST_REGIONS)
    throw refusal('It has more accesses or more arrays than a log can tell apart.');

  const outer = pointers.regions.map(({ declaration, name }, at) =>
    tree.declarations.includes(declaration) ? `CS_REGION(${at}, ${name}); ` : '',
  );
  const tables = {
    regions: pointers.regions.map(({ name, space, argument, bytes, elementBytes }) => ({
      name,
      space,
      argument,
      bytes,
      elementBytes,
    })),
    probes: flow.probes,
    checks: hooks.checks,
    scratchBytes: hooks.scratchBytes,
  };
  const text = [
    runtimeFor({ ...tables, hooks, hasSubGroups: seen.has('sub-group barrier') }),
    edits.applyTo(tree.text).replace(UNROLL, ''),
    `CS_INLINE void cs_find_variables(CS_STATE) { ${outer.join('')}}\n`,
  ].join('\n');
  const signals = seen.has('global atomic') && (seen.has('fence') || seen.has('volatile'));
  return {
    ...placeOf(tree, kernel.nameAt ?? kernel.begin),
    ...tables,
    program: spec.name,
    options: [...(spec.options.match(/(?<=^|\s)-cl-\S+/g) ?? []), '-w'].join(' '),
    kernel: kernel.name ?? '',
    text,
    work: flow.allWork(),
    groupsCooperate: signals || seen.has('lock') || (seen.has('volatile') && seen.has('fence')),
    dependsOnOrder: seen.has('atomic result'),
    notCounted: hooks.notCounted,
  };
}
