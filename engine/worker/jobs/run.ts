import { inputError, toFailure } from '#core/base/errors.ts';
import { parseOrdering, planFor } from '#core/workload/ordering/index.ts';
import type { Plan } from '#core/workload/plan/model.ts';
import type { CaptureEvent } from '#core/capture/events.ts';
import type { TraceMeta, Warning } from '#core/trace/model.ts';
import { writeFileAtomically } from '#system/files.ts';
import type { JobContext, JobHandler } from './context.ts';
import { prepareDumps } from './run/dumps.ts';
import { checkExpectations } from './run/expectations.ts';
import { prepareAsGranted } from './run/granted-queues.ts';
import { guessesOf, watchForIdleKernel } from './run/idle-kernel.ts';
import { previewMemories } from './run/previews.ts';
import { loadTarget } from './target/load.ts';
import { measureWorkGroups } from './work-groups/measure.ts';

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
  if (form) context.emit({ kind: 'guessed', guesses, doubt: form.doubt });
  const saveDumps = prepareDumps(request.dumps ?? {}, loaded, context);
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
  const checkForIdleKernel = watchForIdleKernel(session, workload, form);
  await prepared.run({ warmUps: 1, captureWarmUps: true, repeats, onCapture });
  prepared.release();

  // Memory is restored before each repeat, so it now holds the result of exactly one run.
  context.emit({ kind: 'progress', label: 'Reading the output' });
  const warn = (warning: Warning): void =>
    context.emit({ kind: 'capture', trace: 0, event: { kind: 'describe', warnings: [warning] } });
  checkForIdleKernel().forEach(warn);
  const previews = previewMemories(session, workload, request.briefPreviews);
  if (workload.expectations.length > 0 || workGroups || request.dumps)
    context.emit({ kind: 'previews', previews });
  await saveDumps();
  await checkExpectations(session, workload).catch((error: unknown) => {
    const { kind } = toFailure(error);
    // The trace outlives the message, and may be compared with a run that was right.
    if (kind === 'wrong-output')
      warn({ code: kind, message: 'The output of this run was not what its workload expects.' });
    throw error;
  });

  if (workGroups) {
    const step = workGroups === true ? undefined : workGroups;
    const emit = context.emit.bind(context);
    const measured = await measureWorkGroups({ session, programs, memories, plan, step, emit });
    context.emit({ kind: 'capture', trace: 0, event: { kind: 'describe', ...measured } });
  }
  return { previews };
};
