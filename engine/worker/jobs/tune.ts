import { greatest } from 'd3';
import { median } from '#core/base/quantiles.ts';
import { ClscopeError, inputError } from '#core/base/errors.ts';
import type { JobRequest } from '#core/protocol/jobs/index.ts';
import type { ProgramInfo } from '#core/workload/program/model.ts';
import {
  DEFAULT_REPEATS,
  describeConfiguration,
  failedTrial,
  rankTrials,
  type Configuration,
  type Subject,
  type Tuning,
} from '#core/studies/tune/model.ts';
import { variantsOf, withDefines } from '#core/studies/tune/space.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import { suggest } from '#core/base/suggest.ts';
import type { RunOptions } from '../../backends/session.ts';
import type { JobContext, JobHandler } from './context.ts';
import { tolerancesOf } from './run/expectations.ts';
import { watchForIdleKernel } from './run/idle-kernel.ts';
import { loadTarget, type LoadedTarget } from './target/load.ts';
import { Bench } from './tune/bench.ts';
import { problemOf, Tuner } from './tune/tuner.ts';
import { referenceFor } from './written-reference.ts';

type Request = JobRequest<'tune'>;

const REFERENCE_RUNS = 3;
/** A poor local size can be tens of times slower than a good one, and a driver may compile for it. */
const LEAST_LIMIT_SECONDS = 30;
const MOST_SLOWDOWN = 100;
const COPIES = { ofTransferred: 1, forReference: 'written' } as const;

/** A source that cannot build without its macros starts from the first value of each. */
async function load(
  { target }: Request,
  first: Configuration['defines'],
  context: JobContext<'tune'>,
): Promise<LoadedTarget> {
  try {
    return await loadTarget(target, context, COPIES);
  } catch (error) {
    const isBuild = error instanceof ClscopeError && error.failure.kind === 'build';
    if (!isBuild || kindOfTarget(target.path) === 'workload' || Object.keys(first).length === 0)
      throw error;
    const form = { ...target.form, options: withDefines(target.form?.options ?? '', first) };
    return loadTarget({ ...target, form }, context, COPIES);
  }
}

/** Runs the target as it is, for the time to beat and the output to match. */
async function prepare(
  request: Request,
  { session, workload, form }: LoadedTarget,
  context: JobContext<'tune'>,
) {
  const tolerances = await tolerancesOf(session, workload, request.tolerance);
  const bench = new Bench(session, workload);
  const launched = [
    ...new Map(bench.launches.map(({ operation }) => [operation.kernel, operation])).values(),
  ];
  const kernels = launched.map(({ kernel }) => kernel);
  const repeats = request.repeat ?? DEFAULT_REPEATS;
  function runAsItIs(options: RunOptions) {
    const { limitSeconds } = request;
    if (limitSeconds) context.emit({ kind: 'original', limitSeconds });
    return bench.run(bench.plan, options);
  }
  const checkForIdleKernel = watchForIdleKernel(session, workload, form);
  const timesOf = await runAsItIs({ warmUps: 1, repeats });
  const idleNotes = checkForIdleKernel().map(({ message }) => message);
  const launch = greatest(
    launched.filter(({ kernel }) => kernel === (request.kernel ?? kernel)),
    (each) => median(timesOf(each)),
  );
  const program = workload.programs.find(({ name }) => name === launch?.program);
  if (!launch || !program) {
    if (request.kernel === undefined) throw inputError('This workload has no kernel step to tune.');
    throw inputError(
      `No step launches a kernel named "${request.kernel}".`,
      suggest(request.kernel, kernels),
    );
  }
  if (program.code.kind !== 'source' && Object.keys(request.defines ?? {}).length > 0) {
    throw inputError(
      'A binary or SPIR-V program has no macros left to define.',
      'Tune its source.',
    );
  }

  const operations = bench.plan.commands.map(({ operation }) => operation);
  const reference = referenceFor(session, operations, workload.memories, tolerances);
  const began = performance.now();
  for (let run = 0; run < REFERENCE_RUNS; run++) {
    await runAsItIs({});
    reference.noteOwnRun();
  }
  const runSeconds = (performance.now() - began) / 1000 / REFERENCE_RUNS;

  const subject: Subject = {
    kernel: launch.kernel,
    kernels,
    program: launch.program,
    device: session.devices[0].name,
    global: launch.range.global,
    local: launch.range.local ?? null,
    medianNs: median(timesOf(launch)),
  };
  const guessed = form?.args.map((arg) => arg.guessed) ?? [];
  const expectedSeconds = (repeats + 1) * (runSeconds + (MOST_SLOWDOWN * subject.medianNs) / 1e9);
  return {
    subject,
    firstNotes: [...idleNotes, ...reference.describeTolerances()],
    tuner: new Tuner({ session, bench, reference, subject, program, repeats, guessed }),
    usualLimitSeconds: LEAST_LIMIT_SECONDS + expectedSeconds,
  };
}

function overriddenMacros({ log }: ProgramInfo, defines: Configuration['defines']): string[] {
  return Object.keys(defines)
    .filter((name) => new RegExp(`\\b${name}\\b.*redefined`).test(log))
    .map(
      (name) =>
        `The source defines ${name} itself, so its -D values change nothing. Put #ifndef ${name} around that line.`,
    );
}

export const handleTune: JobHandler<'tune'> = async (request, context) => {
  const variants = variantsOf(request.defines ?? {});
  const loaded = await load(request, variants[0], context);
  context.emit({ kind: 'progress', label: 'Timing the kernel as it is' });
  const { subject, firstNotes, tuner, usualLimitSeconds } = await prepare(request, loaded, context);
  const limitSeconds = request.limitSeconds ?? usualLimitSeconds;
  context.emit({ kind: 'subject', subject });

  const trials = [...(request.done ?? [])];
  const done = new Set(trials.map(describeConfiguration));
  const notes = new Set(firstNotes);
  if (!loaded.session.devices[0].trueTimestamps) {
    notes.add(
      'This driver’s timestamps are false, so each time is the whole workload’s, by the host’s clock.',
    );
  }
  for (const [index, defines] of variants.entries()) {
    // A build that fails is charged to the variant at the present local size, and ends the variant.
    const building = { local: subject.local, defines };
    if (request.unbuilt?.includes(describeConfiguration(building))) continue;
    context.emit({
      kind: 'trying',
      configuration: building,
      isBuild: true,
      limitSeconds: Math.max(limitSeconds, LEAST_LIMIT_SECONDS),
    });
    const built = await tuner
      .build(defines)
      .catch((error: unknown) => failedTrial(building, problemOf(error)));
    if ('problem' in built) {
      if (done.has(describeConfiguration(building))) continue;
      trials.push(built);
      context.emit({ kind: 'trial', trial: built });
      continue;
    }
    for (const note of overriddenMacros(built, defines)) notes.add(note);

    const locals = request.locals ?? tuner.localSizesFor(built);
    for (const [place, local] of locals.entries()) {
      const configuration = { local, defines };
      const label = describeConfiguration(configuration);
      if (done.has(label)) continue;
      done.add(label);
      context.emit({
        kind: 'progress',
        label: `Trying ${label}`,
        done: index + place / locals.length,
        total: variants.length,
      });
      context.emit({ kind: 'trying', configuration, isBuild: false, limitSeconds });
      const trial = await tuner.attempt(configuration);
      trials.push(trial);
      context.emit({ kind: 'trial', trial });
    }
  }

  const best = rankTrials(trials).at(0) ?? null;
  const tuning: Tuning = { subject, trials, best, gain: null, notes: [...notes] };
  if (!best) return tuning;
  context.emit({ kind: 'progress', label: 'Confirming the best' });
  context.emit({ kind: 'confirming', tuning, limitSeconds: 4 * usualLimitSeconds });
  return { ...tuning, gain: await tuner.confirm(best) };
};
