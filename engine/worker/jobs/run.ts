import { inputError } from '#core/base/errors.ts';
import type { GuessesEvent } from '#core/protocol/jobs/run.ts';
import { parseOrdering, planFor } from '#core/workload/ordering/index.ts';
import type { MemorySpec, Plan } from '#core/workload/plan/model.ts';
import type { CaptureEvent } from '#core/capture/events.ts';
import type { TraceMeta } from '#core/trace/model.ts';
import type { FilledForm } from '#core/workload/form/fill.ts';
import { argumentKeys } from '#core/workload/file/kernel-step.ts';
import { suggest } from '#core/base/suggest.ts';
import { writerFor } from '#system/data-files/write.ts';
import { writeFileAtomically } from '#system/files.ts';
import type { JobContext, JobHandler } from './context.ts';
import { checkExpectations } from './run/expectations.ts';
import { prepareAsGranted } from './run/granted-queues.ts';
import { watchForIdleKernel } from './run/idle-kernel.ts';
import { previewMemories } from './run/previews.ts';
import { loadTarget, type LoadedTarget } from './target/load.ts';
import { measureWorkGroups } from './work-groups/measure.ts';

function guessesOf({ global, local, args }: FilledForm): GuessesEvent['guesses'] {
  const fields = [['global', global] as const, ['local', local] as const];
  return [...fields, ...args.map((arg) => [arg.info.name, arg] as const)]
    .filter(([, { guessed, text }]) => guessed && text !== '')
    .map(([name, { text }]) => [name, text]);
}

/** A form's buffer may also be named by its argument's position. */
function memoryToDump(key: string, { workload, form }: LoadedTarget): MemorySpec {
  const info = form?.kernel.args.find((arg, index) => argumentKeys(arg, index).includes(key));
  const name = info?.name ?? key;
  const memory = workload.memories.find((known) => known.name === name);
  if (memory) return memory;
  const known = workload.memories.map((other) => other.name);
  throw inputError(`There is no buffer or image "${key}" to dump.`, suggest(key, known));
}

/** Passes a capture on, with the run's own facts and its progress. */
function forwarder(
  context: JobContext<'run'>,
  meta: TraceMeta,
  plan: Plan,
  repeats: number,
): (event: CaptureEvent) => void {
  let isWarmUp = true;
  let done = 0;
  return (event) => {
    if (event.kind === 'describe' && event.hostOrigin !== undefined) {
      isWarmUp = event.warnings?.some(({ code }) => code === 'warm-up') ?? false;
      done = 0;
      event = { ...event, meta: { ...event.meta, ...meta } };
    } else if (event.kind === 'finished') {
      done += event.command.length;
    }
    context.emit({ kind: 'capture', trace: 0, event });
    if (event.kind !== 'finished' && event.kind !== 'describe') return;
    const total = plan.commands.length * (isWarmUp ? 1 : repeats);
    context.emit({ kind: 'progress', label: isWarmUp ? 'Warming up' : 'Running', done, total });
  };
}

export const handleRun: JobHandler<'run'> = async (request, context) => {
  const { target, ordering, repeat: repeats = 1, workGroups } = request;
  if (ordering !== undefined) parseOrdering(ordering);
  const loaded = await loadTarget(target, context);
  const { session, workload, form } = loaded;
  const { programs, memories } = workload;
  const guesses = form ? guessesOf(form) : [];
  if (form) context.emit({ kind: 'guessed', guesses });
  const dumps = Object.entries(request.dumps ?? {}).map(([key, path]) => {
    const memory = memoryToDump(key, loaded);
    return { name: memory.name, path, encode: writerFor(path, memory) };
  });
  if (request.binary !== undefined) {
    if (programs.length === 0)
      throw inputError('The workload has no program whose binary to save.');
    await writeFileAtomically(request.binary, await session.binaryOf(programs[0].name));
  }

  const plan = planFor(workload, ordering ?? workload.ordering);
  const prepared = prepareAsGranted(session, plan);
  const options = programs.map((program) => program.options).filter(Boolean);
  const meta = {
    title: workload.title,
    source: target.path,
    options: options.join('; ') || undefined,
  };
  const onCapture = forwarder(context, meta, plan, repeats);
  const checkForIdleKernel = watchForIdleKernel(
    session,
    workload,
    guesses.map((guess) => guess.join('=')),
  );
  await prepared.run({ warmUps: 1, captureWarmUps: true, repeats, onCapture });
  prepared.release();

  // Memory is restored before each repeat, so it now holds the result of exactly one run.
  context.emit({ kind: 'progress', label: 'Reading the output' });
  const warnings = checkForIdleKernel();
  if (warnings.length > 0)
    context.emit({ kind: 'capture', trace: 0, event: { kind: 'describe', warnings } });
  for (const { name, path, encode } of dumps)
    await writeFileAtomically(path, encode(session.read(name, 'device')));
  const previews = previewMemories(session, workload, request.briefPreviews);
  if (workload.expectations.length > 0 || workGroups) context.emit({ kind: 'previews', previews });
  await checkExpectations(session, workload);

  if (workGroups) {
    const step = workGroups === true ? undefined : workGroups;
    const emit = context.emit.bind(context);
    const measured = await measureWorkGroups({ session, programs, memories, plan, step, emit });
    context.emit({ kind: 'capture', trace: 0, event: { kind: 'describe', ...measured } });
  }
  return { previews };
};
