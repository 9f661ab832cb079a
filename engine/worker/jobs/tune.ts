import { countOf } from '#core/base/units.ts';
import type { JobRequest, JobResult } from '#core/protocol/jobs/index.ts';
import { Budget } from '#core/studies/tune/budget.ts';
import { Course } from '#core/studies/tune/course.ts';
import { DEFAULT_REPEATS, rankTrials, type Tuning } from '#core/studies/tune/model.ts';
import type { JobContext } from './context.ts';
import { confirm } from './tune/confirm.ts';
import { measureOriginal } from './tune/original.ts';
import { spaceFor } from './tune/space.ts';
import { LEAST_LIMIT_SECONDS, mayBuildAhead, Sweep } from './tune/sweep.ts';
import { Tuner } from './tune/tuner.ts';
import { Variants } from './tune/variants.ts';

/** A poor local size can be tens of times slower than a good one, and a driver may compile for it. */
const MOST_SLOWDOWN = 100;
const HOST_TIMED =
  'This driver’s timestamps are false, so each time is the whole workload’s, by the host’s clock.';
const NOT_COMPARABLE =
  'The earlier tuning was of other code, arguments, parameters or another device, so this one began anew.';

export async function handleTune(
  request: JobRequest<'tune'>,
  context: JobContext<'tune'>,
  buildsAheadOn = mayBuildAhead,
): Promise<JobResult<'tune'>> {
  const began = performance.now();
  const { earlier, done, repeat: repeats = DEFAULT_REPEATS } = request;
  const original = await measureOriginal(request, context);
  const [device] = original.built.session.devices;
  const { space, facts, notes: ofSpace } = spaceFor(request, original);
  const subject = { ...original.subject, space: facts };
  context.emit({ kind: 'subject', subject });

  const seconds = () => (done?.seconds ?? 0) + (performance.now() - began) / 1000;
  const budget = new Budget(request, facts, { seconds, trials: done?.trials.length ?? 0 });
  const course = new Course(space, { ...facts, searches: budget.mayFallShort, seed: request.seed });
  const variants = new Variants(original, subject);
  const tuner = new Tuner(original, variants, repeats);
  const slowestRunSeconds = original.runSeconds + (MOST_SLOWDOWN * subject.medianNs) / 1e9;
  const usualLimitSeconds = LEAST_LIMIT_SECONDS + (repeats + 1) * slowestRunSeconds;
  const sweep = new Sweep({
    ...{ course, budget, variants, tuner },
    emit: (event) => context.emit(event),
    limitSeconds: request.limitSeconds ?? usualLimitSeconds,
    areLocalsAsked: request.locals !== undefined,
    presentLocal: subject.local,
    buildsAhead: buildsAheadOn(device),
  });

  const notes = [...original.notes, ...ofSpace, ...(device.trueTimestamps ? [] : [HOST_TIMED])];
  if (earlier?.basis === facts.basis) {
    sweep.adopt(earlier);
    notes.push(`It went on from ${countOf(sweep.trials.length, 'earlier trial')}.`);
    if (!done) context.emit({ kind: 'earlier', trials: sweep.trials, skipped: sweep.skipped });
  } else if (earlier) notes.push(NOT_COMPARABLE);
  if (done) sweep.adopt(done);
  const ending = await sweep.run();

  for (;;) {
    const { trials, skipped } = sweep;
    const best = rankTrials(trials).at(0) ?? null;
    const found = { subject, trials, best, gain: null, notes: [...notes, ...sweep.notes] };
    const tuning: Tuning = { ...found, skipped, inexact: null, ending };
    if (!best) return tuning;
    context.emit({ kind: 'progress', label: 'Confirming the best' });
    context.emit({ kind: 'confirming', tuning, limitSeconds: 8 * usualLimitSeconds });
    const confirmed = await confirm(tuning, variants, tuner);
    if ('subject' in confirmed) return confirmed;
    sweep.record(confirmed);
  }
}
