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
import type { Configuration, Subject } from './model.ts';
import { withDefines } from './space.ts';

export function applyToForm(form: KernelForm, { local, defines }: Configuration): KernelForm {
  return { local: local?.join(',') ?? 'driver', options: withDefines(form.options ?? '', defines) };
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
  return [...options.matchAll(/(?:^|\s)-D\s*(\w+)=\{\s*(\w+)\s*\}(?=\s|$)/g)]
    .map(([, macro, parameter]): [string, string] => [macro, parameter])
    .filter(([macro]) => Object.hasOwn(defines, macro) && /^\d+$/.test(defines[macro]));
}

export interface WorkloadAsTyped {
  text: string;
  /** The values that replace the text's own parameters. */
  parameters: Record<string, string>;
}

/**
 * The workload with the configuration written into it, and its comments and layout kept. A macro
 * that a parameter sets is applied as that parameter, if every launch is then seen to be legal.
 */
export function applyToWorkload(
  { text, parameters }: WorkloadAsTyped,
  subject: Pick<Subject, 'kernel' | 'program'>,
  { local, defines }: Configuration,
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
  const wanted = Object.fromEntries(behind.map(([macro, name]) => [name, defines[macro]]));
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
    behind.every(([macro, name]) => wanted[name] === defines[macro]) && steps.every(staysLegal);
  const values = Object.entries(keepsParameters ? wanted : {});
  const scope = keepsParameters ? after : before;

  const changes: [JSONPath, unknown][] = [
    ...values
      .filter(([name, value]) => parameters[name] || before?.valueOf(name) !== Number(value))
      .map(([name, value]): [JSONPath, unknown] => [['parameters', name], Number(value)]),
    ...tuned
      .filter((step) => String(sizesIn(scope, step, 'local')) !== String(local))
      .map((step): [JSONPath, unknown] => [
        [...getNodePath(step), 'local'],
        local?.length === 1 ? local[0] : (local ?? undefined),
      ]),
  ];
  const literals = Object.entries(defines).filter(
    ([macro]) => !keepsParameters || behind.every(([other]) => other !== macro),
  );
  if (program && literals.length > 0) {
    const edited = withDefines(options, Object.fromEntries(literals));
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
