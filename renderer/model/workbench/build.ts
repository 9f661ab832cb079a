/** Reads and builds the target again whenever something that its build depends on has changed. */
import { toFailure, type Failure } from '#core/base/errors.ts';
import type { KernelInfo, ProgramInfo } from '#core/workload/program/model.ts';
import { fileInArgument } from '#core/workload/form/argument-syntax.ts';
import type { WorkloadGraph } from '#core/workload/file/graph.ts';
import { parseWorkload } from '#core/workload/file/parse.ts';
import { kindOfTarget, pathBeside } from '#core/workload/file/paths.ts';
import { sourcePathsOf } from '#core/workload/file/programs.ts';
import { defaultOrdering } from '#core/workload/file/resolve.ts';
import { askWorker } from '../../ui/charts/use-worker-result.ts';
import { whileBusy } from '../../platform/busy.ts';
import { startJob } from '../activities/jobs.ts';
import { currentDevice, devicesListed, useDevices } from './devices.ts';
import { closeDocument, findDocument, isEdited, openDocument, useDocuments } from './documents.ts';
import { reportError } from '../base/notices.ts';
import { isRunning } from '../activities/runs.ts';
import { currentTarget, updateForm, useWorkbench } from './workbench.ts';
import { startGraphWorker, type GraphQuestion } from '../../features/source/graph.ts';

/** Long enough that a build does not start between two keys of one word. */
const TYPING_PAUSE_MS = 450;
const MOST_DOCUMENTS = 64;
/** Only for opening headers beside the source: what a build includes is the compiler's business. */
const LIKELY_INCLUDE = /^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"/gm;

let attempt = new AbortController();
/** The inputs of the build that is under way or was last finished. */
let builtInputs: unknown[] = [];

function inputs(): unknown[] {
  const { path, form, parameters } = useWorkbench.getState();
  const { documents } = useDocuments.getState();
  const texts = documents.flatMap(({ text, saved, failure }) => [text, saved, failure?.message]);
  const files = Object.values(form.args ?? {}).flatMap((text) => fileInArgument(text) ?? []);
  return [path, form.options, files.join(), parameters, currentDevice(), ...texts];
}

/** False if it is a workload whose text has a fault. */
export function readWorkload(): boolean {
  const { path, chosenOrdering, parameters } = useWorkbench.getState();
  const document = findDocument(path);
  if (!document || kindOfTarget(document.path) !== 'workload') return true;
  if (document.failure && !isEdited(document)) return true;
  try {
    const workload = parseWorkload(document.text, document.path);
    const ordering = chosenOrdering ?? defaultOrdering(workload.document);
    // A value kept for a parameter that has gone would fail every run, with no field to clear it in.
    const kept = Object.entries(parameters).filter(
      ([name]) => name in (workload.document.parameters ?? {}),
    );
    if (kept.length < Object.keys(parameters).length)
      useWorkbench.setState({ parameters: Object.fromEntries(kept) });
    useWorkbench.setState({ workload, ordering });
    return true;
  } catch (error) {
    useWorkbench.setState({ failure: toFailure(error) });
    return false;
  }
}

/** Opens the files that the target names, and closes those that it no longer does. */
export async function openNamedFiles(): Promise<void> {
  const { path, workload } = useWorkbench.getState();
  if (path === null || !findDocument(path)) return;
  const named = new Set([path, ...(workload ? sourcePathsOf(workload) : [])]);
  // A set's loop also visits what is added during it.
  for (const file of named) {
    await openDocument(file);
    if (useWorkbench.getState().path !== path) return;
    for (const [, name] of findDocument(file)?.text.matchAll(LIKELY_INCLUDE) ?? []) {
      if (named.size < MOST_DOCUMENTS) named.add(pathBeside(file, name));
    }
  }
  for (const document of useDocuments.getState().documents) {
    if (!named.has(document.path) && !isEdited(document)) closeDocument(document.path);
  }
}

/** After a rename in the source, the form would name what is gone, and no field would show it. */
function forgetMissingNames(kernels: KernelInfo[]): void {
  const { form } = useWorkbench.getState();
  const named = kernels.find(({ name }) => name === form.kernel);
  const names = (named ?? kernels.at(0))?.args.map(({ name }) => name);
  if (!names) return;
  const given = Object.entries(form.args ?? {});
  const kept = given.filter(([name]) => names.includes(name));
  if (named?.name !== form.kernel || kept.length < given.length) {
    updateForm({ kernel: named?.name, args: Object.fromEntries(kept) });
  }
}

/** A workload whose programs build may still name a buffer or an argument that does not exist. */
async function faultInSteps(programs: ProgramInfo[], signal: AbortSignal): Promise<Failure | null> {
  const { workload, parameters } = useWorkbench.getState();
  if (!workload) return null;
  const device = useDevices.getState().chosen ?? undefined;
  const question: GraphQuestion = { workload, programs, device, parameters, maxNodes: 0 };
  const outcome = await askWorker<WorkloadGraph | Failure>(startGraphWorker(), question, signal);
  const answer = outcome?.ok ? outcome.result : outcome?.failure;
  return answer && 'message' in answer ? answer : null;
}

async function build(signal: AbortSignal, delayMs: number): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, delayMs));
  if (signal.aborted) return;
  const readable = readWorkload();
  await Promise.all([openNamedFiles(), devicesListed()]);
  const target = currentTarget();
  if (signal.aborted || !target) return;
  if (!readable) return useWorkbench.setState({ building: false });

  const job = startJob('inspect', { device: currentDevice(), target });
  signal.addEventListener('abort', job.stop);
  const outcome = await job.outcome;
  if (signal.aborted) return;
  if (!outcome.ok) return useWorkbench.setState({ building: false, failure: outcome.failure });
  const inspection = outcome.result;
  const failure = await faultInSteps(inspection.programs, signal);
  if (signal.aborted) return;
  forgetMissingNames(inspection.programs.flatMap(({ kernels }) => kernels));
  useWorkbench.setState({ building: false, failure, inspection });
}

/** Leaves the build to be done again later. */
export function cancelBuild(): void {
  attempt.abort();
  if (useWorkbench.getState().building) builtInputs = [];
}

export function buildIfChanged(delayMs = TYPING_PAUSE_MS): void {
  // A compiler at work would disturb the times being measured.
  if (isRunning()) return;
  const now = inputs();
  const same =
    now.length === builtInputs.length && now.every((value, at) => value === builtInputs[at]);
  if (same || useWorkbench.getState().path === null) return;
  attempt.abort();
  attempt = new AbortController();
  builtInputs = now;
  useWorkbench.setState({ building: true });
  whileBusy(build(attempt.signal, delayMs)).catch(reportError);
}

export function buildAgain(): void {
  builtInputs = [];
  buildIfChanged(0);
}
