import { isCudaFile, isOfKind } from '#core/base/file-kinds.ts';
import type { Api } from '#core/workload/device/model.ts';
import { kernelStepsIn } from '#core/workload/file/schema.ts';
import type { CommonEvent } from '#core/protocol/jobs/job.ts';
import type { Target } from '#core/workload/form/target.ts';
import type { ProgramInfo, ProgramSpec } from '#core/workload/program/model.ts';
import { formProgram } from '#core/workload/form/to-workload.ts';
import { parseWorkload, type WorkloadFile } from '#core/workload/file/parse.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import { apiOf, resolvePrograms, type ProgramFiles } from '#core/workload/file/programs.ts';
import { readTextFile } from '#system/files.ts';
import { gatherSources } from '#system/sources.ts';
import type { Provenance } from '#core/protocol/provenance.ts';
import { BUILDING } from '#core/protocol/worker.ts';
import type { Session } from '../../../backends/session.ts';

/** The part of a job's context that loading needs. */
export interface TargetContext {
  emit(event: CommonEvent): void;
  openSession(deviceCount?: number, api?: Api): Promise<Session>;
}

export interface BuiltTarget {
  session: Session;
  /** For a program with a form, it names the program and has no steps yet. */
  file: WorkloadFile;
  specs: ProgramSpec[];
  programs: ProgramInfo[];
}

async function textOf(path: string, { edits }: Target): Promise<string> {
  return edits?.[path] ?? readTextFile(path);
}

export async function openFile(target: Target): Promise<WorkloadFile> {
  const { path, form } = target;
  if (kindOfTarget(path) === 'workload') return parseWorkload(await textOf(path, target), path);
  return { path, text: null, document: { program: formProgram(path, form?.options), steps: [] } };
}

/** The templates that the target names with their arguments, and so asks to have built. */
function instancesOf(program: string, { form }: Target, { document }: WorkloadFile): string[] {
  const steps = kernelStepsIn(document.steps).filter(
    (step) => (step.program ?? program) === program,
  );
  const names = [form?.kernel ?? '', ...steps.map(({ kernel }) => kernel)];
  return [...new Set(names.filter((name) => name.endsWith('>')))];
}

export async function specOf(
  program: ProgramFiles,
  target: Target,
  file: WorkloadFile,
): Promise<ProgramSpec> {
  const { name, kind, paths, options } = program;
  if (kind !== 'source') return { name, options, code: { kind, path: paths[0] } };
  const files = await Promise.all(
    paths.map(async (path) => ({ path, text: await textOf(path, target) })),
  );
  const instances = isCudaFile(paths[0]) ? { instances: instancesOf(name, target, file) } : {};
  return { name, options, code: { kind, files }, edits: target.edits, ...instances };
}

function provenanceOf(
  { path, form, parameters }: Target,
  { text }: WorkloadFile,
  specs: ProgramSpec[],
  { devices: [{ name, platform, driver, host }] }: Session,
): Provenance {
  const files = specs.flatMap(({ code, options, edits }) => {
    if (code.kind !== 'source') return [];
    // An #include can name any file, and this text reaches the window and saved results.
    const { headers } = gatherSources(code.files, options, edits);
    return [...code.files, ...headers.filter((file) => isOfKind(file.path, 'source', 'header'))];
  });
  if (text !== null) files.unshift({ path, text });
  const sources = Object.fromEntries(files.map((file) => [file.path, file.text]));
  const measuredAt = new Date().toISOString();
  return { measuredAt, device: { name, platform, driver, host }, path, form, parameters, sources };
}

/** Builds the target's programs, and runs nothing. */
export async function buildTarget(
  target: Target,
  context: TargetContext,
  deviceCount?: number,
): Promise<BuiltTarget> {
  const file = await openFile(target);
  context.emit({ kind: 'progress', label: 'Opening the device' });
  const session = await context.openSession(deviceCount ?? file.document.devices, apiOf(file));
  const specs = await Promise.all(
    resolvePrograms(file, session.devices[0], target.parameters).map((program) =>
      specOf(program, target, file),
    ),
  );
  context.emit({ kind: 'measuring', provenance: provenanceOf(target, file, specs, session) });
  const programs: ProgramInfo[] = [];
  for (const spec of specs) {
    context.emit({ kind: 'progress', label: BUILDING });
    const program = await session.build(spec);
    context.emit({ kind: 'built', program });
    programs.push(program);
  }
  return { session, file, specs, programs };
}
