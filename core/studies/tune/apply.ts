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

function kernelSteps(parent: Node, subject: Pick<Subject, 'kernel' | 'program'>): Node[] {
  return (findNodeAtLocation(parent, ['steps'])?.children ?? []).flatMap((step) => {
    const isTuned =
      textAt(step, 'kernel') === subject.kernel &&
      (textAt(step, 'program') ?? subject.program) === subject.program;
    return isTuned ? [step] : kernelSteps(step, subject);
  });
}

/** A workload's text with the configuration written into it, and its comments and layout kept. */
export function applyToWorkload(
  text: string,
  subject: Pick<Subject, 'kernel' | 'program'>,
  { local, defines }: Configuration,
): string {
  const root = parseTree(text);
  if (!root) return text;
  const changes = kernelSteps(root, subject).map((step): [JSONPath, unknown] => [
    [...getNodePath(step), 'local'],
    local?.length === 1 ? local[0] : (local ?? undefined),
  ]);

  const program =
    findNodeAtLocation(root, ['programs', subject.program]) ??
    findNodeAtLocation(root, ['program']);
  if (program && Object.keys(defines).length > 0) {
    const options = withDefines(textAt(program, 'options') ?? '', defines);
    changes.push(
      program.type === 'object'
        ? [[...getNodePath(program), 'options'], options]
        : [getNodePath(program), { source: getNodeValue(program) as unknown, options }],
    );
  }
  const afterGlobal = (names: string[]) => names.indexOf('global') + 1 || names.length;
  return changes.reduce(
    (edited, [path, value]) =>
      applyEdits(edited, modify(edited, path, value, { getInsertionIndex: afterGlobal })),
    text,
  );
}
