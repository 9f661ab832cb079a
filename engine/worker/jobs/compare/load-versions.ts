import { ClscopeError, inputError } from '#core/base/errors.ts';
import type { Provenance } from '#core/protocol/provenance.ts';
import { alignForms } from '#core/studies/compare/same-inputs.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import type { FilledForm } from '#core/workload/form/fill.ts';
import type { Target } from '#core/workload/form/target.ts';
import type { MemorySpec } from '#core/workload/plan/model.ts';
import { scalarsOf } from '#core/workload/program/layout.ts';
import { elementOf } from '#core/workload/file/memories.ts';
import { buildTarget, type BuiltTarget, type TargetContext } from '../target/build.ts';
import { fillTarget, loadBuilt, type LoadedTarget } from '../target/load.ts';

/** Each has a session of its own, so nothing is assumed of what versions could share. */
export interface Version extends LoadedTarget {
  name: string;
  /** As it was run: a form has nothing left to guess. */
  target: Target;
  /** With the form as it was typed. */
  provenance: Provenance;
  /** Its own name for each of the first version's memories, and for a form of its other arguments. */
  names: Map<string, string>;
}

async function blaming<T>(name: string, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof ClscopeError) || error.failure.kind === 'no-driver') throw error;
    const { failure } = error;
    if (failure.message.startsWith(name)) throw error;
    throw new ClscopeError({ ...failure, message: `${name}: ${failure.message}` });
  }
}

async function build(target: Target, context: TargetContext) {
  const measured: Provenance[] = [];
  const built = await buildTarget(target, {
    openSession: (...wishes) => context.openSession(...wishes),
    emit: (event) =>
      event.kind === 'measuring' ? measured.push(event.provenance) : context.emit(event),
  });
  return { built, provenance: measured[0] };
}

export function scalarsIn(memory: MemorySpec): string {
  return [...new Set(scalarsOf(elementOf(memory)).map(({ scalar }) => scalar))].join(' and ');
}

/** Random contents follow from a buffer's name and type, and a version may have changed either. */
function withContentsOf(first: Version, names: Map<string, string>, isInherited: Set<string>) {
  return (own: MemorySpec): MemorySpec => {
    const model = first.workload.memories.find(({ name }) => names.get(name) === own.name);
    const isAlike =
      model?.kind === own.kind && model.bytes === own.bytes && scalarsIn(model) === scalarsIn(own);
    return isAlike && isInherited.has(own.name) ? { ...model, name: own.name } : own;
  };
}

function alignTargets(targets: Target[], builds: BuiltTarget[]) {
  return alignForms(
    targets.map((target, at) => ({
      form: target.form ?? {},
      kernels: builds[at].programs[0].kernels,
      fill: (form) => fillTarget({ ...target, form }, builds[at]),
    })),
  );
}

/** The arguments whose text, apart from a count, is that of the first version. */
function inheritedOf({ form }: Target, first: Target, names: Map<string, string>): Set<string> {
  const contentsOf = (text = '') => text.replace(/^[\d(][^:]*/, '');
  const same = [...names].filter(
    ([theirs, own]) => contentsOf(form?.args?.[own]) === contentsOf(first.form?.args?.[theirs]),
  );
  return new Set(same.map(([, own]) => own));
}

/** Builds all before it allocates any, since the inputs must suit every version. */
export async function loadVersions(
  targets: Target[],
  labels: string[],
  context: TargetContext,
): Promise<{ versions: Version[]; guessed: FilledForm | null }> {
  const areWorkloads = targets.map(({ path }) => kindOfTarget(path) === 'workload');
  if (new Set(areWorkloads).size > 1) {
    const [workload, program] = [true, false].map((is) => labels[areWorkloads.indexOf(is)]);
    throw inputError(
      `${workload} is a workload and ${program} is a program, and only like can be compared.`,
      'Copy the workload, and name the other program in the copy.',
    );
  }
  const builds = [];
  for (const [at, target] of targets.entries())
    builds.push(await blaming(labels[at], build(target, context)));
  context.emit({ kind: 'measuring', provenance: builds[builds.length - 1].provenance });
  const forms = areWorkloads[0]
    ? null
    : alignTargets(
        targets,
        builds.map(({ built }) => built),
      );

  const versions: Version[] = [];
  for (const [at, { built, provenance }] of builds.entries()) {
    const [name, first, aligned] = [labels[at], versions.at(0), forms?.aligned[at]];
    const target = aligned ? { ...targets[at], form: aligned.form } : targets[at];
    const adapt =
      aligned &&
      first &&
      withContentsOf(first, aligned.names, inheritedOf(target, first.target, aligned.names));
    const copies = { ofTransferred: 1, forReference: first ? undefined : ('all' as const) };
    const loaded = await blaming(name, loadBuilt(target, built, context, copies, adapt));
    const names =
      aligned?.names ?? new Map(loaded.workload.memories.map((each) => [each.name, each.name]));
    versions.push({ ...loaded, name, target, provenance, names });
  }
  return { versions, guessed: forms?.first ?? null };
}
