import type { Target } from '#core/workload/form/target.ts';
import type { ProgramInfo, TypeLayout } from '#core/workload/program/model.ts';
import { fillForm, type FilledForm } from '#core/workload/form/fill.ts';
import { formToWorkload } from '#core/workload/form/to-workload.ts';
import { argumentKeys, noSuchArgument } from '#core/workload/file/kernel-step.ts';
import type { MemorySpec } from '#core/workload/plan/model.ts';
import type { Workload } from '#core/workload/plan/workload.ts';
import { resolveWorkload } from '#core/workload/file/resolve.ts';
import { openDataFile } from '#system/data-files/read.ts';
import { inputError } from '#core/base/errors.ts';
import type { Environment } from '#core/workload/file/environment.ts';
import type { Session } from '../../../backends/session.ts';
import { buildTarget, type BuiltTarget, type TargetContext } from './build.ts';
import { fileShapesOf } from './file-shapes.ts';
import { bytesOfCopies, type HostCopies } from './host-copies.ts';
import { keptFit } from './kept-fit.ts';

type Question = Parameters<Environment['layoutOf']>;

class Unanswered extends Error {
  constructor(readonly question: Question) {
    super();
  }
}

async function ask(
  session: Pick<Session, 'layoutOf'>,
  [programs, typeName, fieldNames]: Question,
): Promise<TypeLayout> {
  for (const [index, program] of programs.entries()) {
    try {
      return await session.layoutOf(program, typeName, fieldNames);
    } catch (error) {
      if (index === programs.length - 1) throw error;
    }
  }
  throw inputError(`"${typeName}" is not a built-in type, and there is no program to declare it.`);
}

/**
 * Runs synchronous `work` that needs layouts, which only a kernel on the device can give. It starts
 * again after each new answer. A refusal is thrown inside it too, where it gets its line.
 */
async function withLayouts<T>(
  session: Pick<Session, 'layoutOf'>,
  work: (layoutOf: Environment['layoutOf']) => T,
): Promise<T> {
  const answers = new Map<string, PromiseSettledResult<TypeLayout>>();
  for (;;) {
    try {
      return work((...question) => {
        const answer = answers.get(JSON.stringify(question));
        if (!answer) throw new Unanswered(question);
        if (answer.status === 'rejected') throw answer.reason;
        return answer.value;
      });
    } catch (error) {
      if (!(error instanceof Unanswered)) throw error;
      const [answer] = await Promise.allSettled([ask(session, error.question)]);
      answers.set(JSON.stringify(error.question), answer);
    }
  }
}

/** Works out a workload's memories and steps, for programs that are built. */
export function resolveSteps(
  session: Pick<Session, 'devices' | 'layoutOf'>,
  file: BuiltTarget['file'],
  { programs, parameters }: Pick<Environment, 'programs' | 'parameters'>,
): Promise<Omit<Workload, 'programs'>> {
  const [device] = session.devices;
  return withLayouts(session, (layoutOf) =>
    resolveWorkload(file, { device, parameters, programs, layoutOf, dataFile: openDataFile }),
  );
}

export interface LoadedTarget {
  /** It holds the workload's programs and memories. */
  session: Session;
  workload: Workload;
  programs: ProgramInfo[];
  /** Null for a workload file. */
  form: FilledForm | null;
}

export function fillTarget(
  target: Target,
  { session, specs: [{ code }], programs: [{ kernels }] }: BuiltTarget,
): FilledForm {
  const filled = fillForm(target.form ?? {}, kernels, session.devices[0], {
    source: code.kind === 'source' ? code.files[0].text : undefined,
    fileShapes: fileShapesOf(target, kernels),
    outline: target.outline,
    fit: keptFit,
  });
  const { name, args } = filled.kernel;
  const legal = args.flatMap(argumentKeys);
  const stray = Object.keys(target.form?.args ?? {}).find((key) => !legal.includes(key));
  if (stray !== undefined) throw noSuchArgument(name, stray, args);
  return filled;
}

/** Builds the target's programs and allocates its memory, so that its plans can be prepared. */
export async function loadTarget(
  target: Target,
  context: TargetContext,
  copies: HostCopies = { ofTransferred: 1 },
): Promise<LoadedTarget> {
  return loadBuilt(target, await buildTarget(target, context), context, copies);
}

/** `adapt` may give a memory other contents than the target names. */
export async function loadBuilt(
  target: Target,
  built: BuiltTarget,
  context: TargetContext,
  copies: HostCopies,
  adapt = (memory: MemorySpec) => memory,
): Promise<LoadedTarget> {
  const { session, specs, programs } = built;
  const form = built.file.text === null ? fillTarget(target, built) : null;
  const file = form ? formToWorkload(form, target.path) : built.file;

  context.emit({ kind: 'progress', label: 'Preparing the steps' });
  const resolved = await resolveSteps(session, file, { programs, parameters: target.parameters });

  resolved.memories = resolved.memories.map(adapt);
  const operations = resolved.steps.map(({ operation }) => operation);
  const hostBytes = bytesOfCopies(copies, resolved.memories, operations);
  const refusal = session.lackOfRoom(resolved.memories, hostBytes);
  if (refusal) throw refusal;

  const total = resolved.memories.length;
  const progressEvery = Math.ceil(total / 100);
  for (const [done, memory] of resolved.memories.entries()) {
    if (done % progressEvery === 0)
      context.emit({ kind: 'progress', label: 'Filling buffers', done, total });
    await session.allocate(memory);
  }
  return { session, workload: { ...resolved, programs: specs }, programs, form };
}
