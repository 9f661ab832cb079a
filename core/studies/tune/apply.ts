import {
  applyEdits,
  findNodeAtLocation,
  getNodePath,
  getNodeValue,
  modify,
  parseTree,
  type JSONPath,
  type Node,
} from 'jsonc-parser';
import { ClscopeError } from '../../base/errors.ts';
import { resolveParameters } from '../../workload/file/parameters.ts';
import type { WorkloadDocument } from '../../workload/file/schema.ts';
import type { DeviceFacts, Scope } from '../../workload/file/scope.ts';
import type { KernelForm } from '../../workload/form/target.ts';
import { macrosSetByParameters, soleParameterIn, withDefines, withFlags } from './build-options.ts';
import type { Configuration, Subject } from './model.ts';

type Tuned = Pick<Subject, 'kernel' | 'program' | 'space'> & Partial<Pick<Subject, 'global'>>;

/** The options of a configuration, from those of the target as it stands. */
export function optionsFor(
  options: string,
  { defines, flags }: Pick<Configuration, 'defines' | 'flags'>,
  space: Pick<NonNullable<Subject['space']>, 'axes' | 'mathFlags'> = { axes: [], mathFlags: [] },
): string {
  const asked = space.axes.flatMap(({ kind, name }) => (kind === 'flag' ? name : []));
  return withFlags(withDefines(options, defines), flags, [...asked, ...space.mathFlags]);
}

/** The fields that change. Those that are arithmetic on the macros stay as they are. */
export function applyToForm(
  form: KernelForm,
  { space, global }: Tuned,
  configuration: Configuration,
): KernelForm {
  const follows = space?.local === (form.local ? 'own' : 'required');
  return {
    options: optionsFor(form.options ?? '', configuration, space),
    ...(!follows && { local: configuration.local?.join(',') ?? 'driver' }),
    // Other blocks were tried with as many threads in all.
    ...(!follows && form.grid && global && { global: global.join('x'), grid: '' }),
    // They would be guessed anew from the new sizes, and the kernel would do other work.
    ...(space?.guesses && { args: { ...space.guesses, ...form.args } }),
  };
}

function textAt(node: Node, ...path: JSONPath): string | undefined {
  const value: unknown = findNodeAtLocation(node, path)?.value;
  return typeof value === 'string' ? value : undefined;
}

function kernelSteps(parent: Node): Node[] {
  return (findNodeAtLocation(parent, ['steps'])?.children ?? []).flatMap((step) =>
    textAt(step, 'kernel') === undefined ? kernelSteps(step) : [step],
  );
}

/** Null where the step gives none, and undefined where it takes more than the parameters to tell. */
function sizesIn(scope: Scope | undefined, step: Node, key: string): number[] | null | undefined {
  const node = findNodeAtLocation(step, [key]);
  if (!node) return null;
  return unlessFaulty(() => scope?.sizes(getNodeValue(node) as Parameters<Scope['sizes']>[0], 1));
}

function unlessFaulty<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof ClscopeError) return undefined;
    throw error;
  }
}

/** For each of the macros whose whole value is one parameter, as in `-D TILE={tile}`, that parameter. */
function parametersBehind(options: string, defines: Configuration['defines']): [string, string][] {
  return [...macrosSetByParameters(options)].flatMap(([macro, value]): [string, string][] => {
    const parameter = soleParameterIn(value);
    return parameter && Object.hasOwn(defines, macro) && /^-?[\d.]+$/.test(defines[macro])
      ? [[macro, parameter]]
      : [];
  });
}

export interface WorkloadAsTyped {
  text: string;
  /** The values that replace the text's own parameters. */
  parameters: Record<string, string>;
}

/**
 * The workload with the configuration written into it, and its comments and layout kept. Parameters
 * change, and the arithmetic that uses them does not. The first release tried a macro without the
 * parameter that sets it, so such a trial changes the parameter only if every launch stays legal.
 */
export function applyToWorkload(
  { text, parameters }: WorkloadAsTyped,
  subject: Tuned,
  { local, defines, flags, parameters: swept }: Configuration,
  device: DeviceFacts,
): WorkloadAsTyped {
  const root = parseTree(text);
  if (!root) return { text, parameters };
  const document = getNodeValue(root) as WorkloadDocument;
  const scopeWith = (values: Record<string, string>) =>
    unlessFaulty(() => resolveParameters(document, device, { ...parameters, ...values }).scope);
  const steps = kernelSteps(root);
  const tuned = steps.filter(
    (step) =>
      textAt(step, 'kernel') === subject.kernel &&
      (textAt(step, 'program') ?? subject.program) === subject.program,
  );
  const program =
    findNodeAtLocation(root, ['programs', subject.program]) ??
    findNodeAtLocation(root, ['program']);
  const options = (program && textAt(program, 'options')) ?? '';

  const behind = parametersBehind(options, defines);
  const wanted = Object.fromEntries([
    ...behind.map(([macro, name]): [string, string] => [name, defines[macro]]),
    ...Object.entries(swept).map(([name, value]): [string, string] => [name, String(value)]),
  ]);
  const [before, after] = [{}, wanted].map(scopeWith);
  const staysLegal = (step: Node): boolean => {
    const [global, own, ...tried] = [after, before].flatMap((scope) =>
      ['global', 'local'].map((key) => sizesIn(scope, step, key)),
    );
    const group = tuned.includes(step) ? local : own;
    if (!global || group === undefined) return false;
    // Only the tuned steps' groups were tried at another size, so no other may change.
    if (!tuned.includes(step) && String(group) !== String(tried[1])) return false;
    return (
      String(global) === String(tried[0]) || global.every((n, at) => n % (group?.[at] ?? 1) === 0)
    );
  };
  const keepsParameters =
    subject.space !== undefined ||
    (behind.every(([macro, name]) => wanted[name] === defines[macro]) && steps.every(staysLegal));
  const values = Object.entries(keepsParameters ? wanted : {});
  const scope = keepsParameters ? after : before;

  const source = subject.space?.local ?? 'swept';
  const hasLocalToChange = (step: Node): boolean =>
    source === 'swept' || (source === 'required' && !!findNodeAtLocation(step, ['local']));
  const changes: [JSONPath, unknown][] = [
    ...values
      .filter(([name, value]) => parameters[name] || before?.valueOf(name) !== Number(value))
      .map(([name, value]): [JSONPath, unknown] => [['parameters', name], Number(value)]),
    ...tuned
      .filter(hasLocalToChange)
      .filter((step) => String(sizesIn(scope, step, 'local')) !== String(local))
      .map((step): [JSONPath, unknown] => [
        [...getNodePath(step), 'local'],
        local?.length === 1 ? local[0] : (local ?? undefined),
      ]),
  ];
  const literals = Object.entries(defines)
    .filter(([macro]) => !keepsParameters || behind.every(([other]) => other !== macro))
    .map(([macro, text]): [string, string] => [
      macro,
      Object.hasOwn(swept, macro) ? `{${macro}}` : text,
    ]);
  const edited = optionsFor(
    options,
    { defines: Object.fromEntries(literals), flags },
    subject.space,
  );
  if (program && edited !== options.trim()) {
    changes.push(
      program.type === 'object'
        ? [[...getNodePath(program), 'options'], edited]
        : [getNodePath(program), { source: getNodeValue(program) as unknown, options: edited }],
    );
  }
  const afterGlobal = (names: string[]) => names.indexOf('global') + 1 || names.length;
  return {
    text: changes.reduce(
      (edited, [path, value]) =>
        applyEdits(edited, modify(edited, path, value, { getInsertionIndex: afterGlobal })),
      text,
    ),
    parameters: { ...parameters, ...Object.fromEntries(values.map(([name]) => [name, ''])) },
  };
}
