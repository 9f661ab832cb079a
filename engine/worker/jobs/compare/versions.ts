import { ClscopeError, inputError } from '#core/base/errors.ts';
import { fileName } from '#core/base/paths.ts';
import { suggest } from '#core/base/suggest.ts';
import { formatBytes, formatDuration } from '#core/base/units.ts';
import type { CompareResult } from '#core/protocol/jobs/compare.ts';
import type { JobRequest } from '#core/protocol/jobs/index.ts';
import { changesBetween } from '#core/protocol/provenance.ts';
import { listChanges } from '#core/studies/compare/before-and-after.ts';
import { judge, withoutCrownForBefore } from '#core/studies/compare/judge.ts';
import type { FilledForm } from '#core/workload/form/fill.ts';
import type { Target } from '#core/workload/form/target.ts';
import { accessesOf } from '#core/workload/ordering/accesses.ts';
import { planFor } from '#core/workload/ordering/index.ts';
import type { MemorySpec } from '#core/workload/plan/model.ts';
import type { Workload } from '#core/workload/plan/workload.ts';
import type { JobContext } from '../context.ts';
import { checkExpectations, tolerancesOf } from '../run/expectations.ts';
import { prepareAsGranted } from '../run/granted-queues.ts';
import { guessesOf } from '../run/idle-kernel.ts';
import { timedRun } from '../timed-run.ts';
import { describeAllowances, elapsedTimer, holdContest, type Timer } from './contest.ts';
import { loadVersions, scalarsIn, type Version } from './load-versions.ts';
import { Reference } from './reference.ts';

interface Runner extends Version {
  /** Of a form, the launch alone: its transfers are the same in all, and would hide a gain. */
  workload: Workload;
  time: Timer;
  /** It does not give what its own workload expects. */
  fault?: string;
}

function runnerOf(version: Version): Runner {
  const { session, form } = version;
  const steps = version.workload.steps.filter(({ operation }) => operation.type === 'kernel');
  const workload = form ? { ...version.workload, steps } : version.workload;
  const prepared = prepareAsGranted(session, planFor(workload, workload.ordering));
  const onDevice: Timer = async (onCapture) =>
    (await timedRun(prepared, { repeats: 1, onCapture }))[0].spanNs([0]);
  return { ...version, workload, time: form ? onDevice : elapsedTimer(prepared) };
}

function rootsOf({ memories }: Workload): MemorySpec[] {
  return memories.filter(({ kind }) => kind !== 'sub-buffer');
}

/** What a workload downloads or expects. With neither, and for a launch alone, all that it may write. */
function outputsOf(workload: Workload, checked: string[] | undefined): MemorySpec[] {
  const roots = rootsOf(workload);
  const known = roots.map(({ name }) => name);
  const stray = checked?.find((name) => !known.includes(name));
  if (stray !== undefined)
    throw inputError(`There is no buffer or image "${stray}" to check.`, suggest(stray, known));
  const specs = new Map(workload.memories.map((memory) => [memory.name, memory]));
  const writes = [...new Set(workload.steps.map(({ operation }) => operation))]
    .flatMap((operation) => accessesOf(operation, specs))
    .filter((access) => access.writes);
  const given = [...writes.filter(({ side }) => side === 'host'), ...workload.expectations];
  const names = checked ?? (given.length > 0 ? given : writes).map(({ memory }) => memory);
  const parents = names.map((name) => {
    const memory = specs.get(name);
    return memory?.kind === 'sub-buffer' ? memory.parent : name;
  });
  return roots.filter(({ name }) => parents.includes(name));
}

/** The rival's memory that stands for one of the first version's. */
function counterpart({ workload, names }: Version, { name }: MemorySpec): MemorySpec | undefined {
  return rootsOf(workload).find((memory) => memory.name === names.get(name));
}

function mismatchOf(rival: Version, output: MemorySpec, first: string): string | undefined {
  const own = counterpart(rival, output);
  if (!own) return `it has no ${output.name}, which ${first} writes.`;
  const [its, theirs] = [own, output].map(
    (memory) => `${formatBytes(memory.bytes)} of ${scalarsIn(memory)}`,
  );
  const isAlike = own.bytes === output.bytes && scalarsIn(own) === scalarsIn(output);
  return isAlike ? undefined : `${own.name} holds ${its}, and in ${first} ${theirs}.`;
}

/** Call before any has run. */
function differingInputs([first, ...rivals]: Version[]): string[] {
  const differing = rootsOf(first.workload).filter((memory) => {
    if (memory.kind === 'sub-buffer' || memory.contents.kind === 'zeros') return false;
    const pieces = [...first.session.read(memory.name, 'device')];
    return rivals.some((rival) => {
      const own = counterpart(rival, memory);
      if (!own) return false;
      return own.bytes !== memory.bytes || !rival.session.stillHolds(own.name, 'device', pieces);
    });
  });
  return differing.map(({ name }) => name);
}

/** Runs each once. Gives the outputs that the first one changed. */
async function runFirstTime(
  runners: Runner[],
  outputs: MemorySpec[],
  context: JobContext<'compare'>,
): Promise<MemorySpec[]> {
  const [{ session }] = runners;
  const before = outputs.map(({ name }) => [...session.read(name, 'device')]);
  for (const runner of runners) {
    context.emit({ kind: 'progress', label: `Running ${runner.name}` });
    await runner.time();
    try {
      await checkExpectations(runner.session, runner.workload);
    } catch (error) {
      if (!(error instanceof ClscopeError) || error.failure.kind !== 'wrong-output') throw error;
      runner.fault = error.message;
    }
  }
  return outputs.filter(({ name }, at) => !session.stillHolds(name, 'device', before[at]));
}

/** Guesses are left out but for the sizes, which say how each version was launched. */
function differencesOf([first, ...rivals]: Version[]) {
  const asLaunched = ({ provenance, target: { form } }: Version) => ({
    ...provenance,
    form: form && { ...form, args: provenance.form?.args },
  });
  const found = rivals.map((rival) => changesBetween(asLaunched(first), asLaunched(rival)));
  const lead = (at: number) => (rivals.length > 1 ? ` in ${rivals[at].name}` : '');
  return {
    edits: found.flatMap(({ edits }) => edits),
    sentences: found.map(({ changes }, at) => listChanges(changes, `What changed${lead(at)}`)),
  };
}

function describeGuesses(guessed: FilledForm | null): string | false {
  const guesses = guessed ? guessesOf(guessed).map((guess) => guess.join('=')) : [];
  return guesses.length > 0 && `Guessed: ${guesses.join(', ')}.`;
}

/** An edit of another kernel would pass a gate unseen. */
function unchosenKernels({ form, programs, provenance }: Version): string | false {
  const count = programs[0]?.kernels.length;
  if (!form || provenance.form?.kernel || count === 1) return false;
  return `Only ${form.kernel.name}, the first of ${count} kernels, was compared.`;
}

/** On an H100 an empty kernel takes 4.6 µs by OpenCL's stamps, and 1 by CUPTI's. */
const STAMPS_DIFFER_NS = 4000;

const UNLIKE_STAMPS = `OpenCL’s stamps take in some ${formatDuration(STAMPS_DIFFER_NS)} of each launch that CUDA’s leave out, so the interval is wider by that.`;

/** Kernels or workloads, in turns and on the same inputs. The target is the baseline. */
export async function compareVersions(
  request: JobRequest<'compare'>,
  rivals: Target[],
  context: JobContext<'compare'>,
): Promise<CompareResult> {
  const { names, rounds, tolerance, checked } = request;
  const targets = [request.target, ...rivals];
  const labels = targets.map(({ path }, at) => names?.[at] ?? fileName(path));
  const { versions, guessed } = await loadVersions(targets, labels, context);
  const inputs = differingInputs(versions);
  const runners = versions.map(runnerOf);
  const changed = await runFirstTime(runners, outputsOf(runners[0].workload, checked), context);

  // Only workloads have expectations, and their memories go by the same names in each.
  const model = runners.find(({ fault }) => fault === undefined) ?? runners[0];
  const outputs = outputsOf(model.workload, checked);
  const tolerances = await tolerancesOf(model.session, model.workload, tolerance);
  const memories = model.workload.memories.filter(
    (memory) => memory.kind === 'sub-buffer' || outputs.includes(memory),
  );
  const reference = new Reference(model.session, { ...model.workload, memories }, tolerances, true);
  const entrants = runners.map((runner) => {
    const { name, session, workload, target, time } = runner;
    const faults = new Map(outputs.map((each) => [each, mismatchOf(runner, each, model.name)]));
    const shared = [...runner.names].filter(([theirs]) =>
      outputs.some((output) => output.name === theirs && !faults.get(output)),
    );
    // A pointer without const is often an input all the same, which a version may do without.
    const results = outputs.filter((output) => changed.some(({ name }) => name === output.name));
    return {
      ...{ name, time, holder: { session, names: new Map(shared) } },
      meta: { title: workload.title, source: target.path, ordering: workload.ordering },
      fault: runner.fault ?? results.map((output) => faults.get(output)).find(Boolean),
    };
  });
  const standard = { name: `that of ${model.name}`, reference, time: model.time };
  const emit = context.emit.bind(context);
  const contest = await holdContest({ entrants, standard, rounds, emit });

  const [device] = model.session.devices;
  const timed = !model.form
    ? 'each under its own ordering, timed from the first enqueue until every queue had finished'
    : `with the launch alone timed, by the ${device.trueTimestamps ? 'device' : 'host'}’s clock`;
  const listed = outputs.map(({ name }) => name).join(', ');
  const unchecked =
    changed.length === 0 && model === runners[0]
      ? `${model.name} changed no output, so these may be the times of doing nothing, and no version was shown to be right.`
      : reference.unsteady.length > 0
        ? `${reference.unsteady.join(', ')} of ${model.name} changes so much from run to run that no version was shown to be right.`
        : undefined;
  const notes = [
    `${contest.played}, ${timed}. The intervals hold together at 95%.`,
    outputs.length > 0 &&
      `Outputs (${listed}) were checked against those of ${model.name} in ${contest.checked}. ${describeAllowances(reference, `runs of ${model.name}`, tolerance)}`,
    describeGuesses(guessed),
  ].filter((note) => note !== false);
  const contenders = contest.contenders.map((contender) =>
    unchecked && !contender.fault ? { ...contender, outputsMatch: null } : contender,
  );
  const { edits, sentences } = differencesOf(versions);
  const apis = new Set(versions.map(({ session }) => session.devices[0].api));
  const hasUnlikeStamps = apis.size > 1 && model.form !== null;
  const cautions = [
    ...sentences,
    inputs.length > 0 && `The inputs are not the same: ${inputs.join(', ')}.`,
    unchosenKernels(versions[0]),
    hasUnlikeStamps && UNLIKE_STAMPS,
    unchecked,
  ].filter((text) => typeof text === 'string');
  const judged = judge(contenders, notes, 0, hasUnlikeStamps ? STAMPS_DIFFER_NS : 0);
  return {
    title: `${[...new Set(versions.map(({ workload }) => workload.title))].join(', ')} on ${device.name}`,
    comparison: {
      ...(versions.length === 2 ? withoutCrownForBefore(judged, 0) : judged),
      ...{ cautions, edits, unchecked, versionsOf: model.form ? 'kernel' : 'workload' },
    },
    hostCode: [],
    ran: versions.map(({ target }) => ({ ...target, outline: undefined })),
  };
}
