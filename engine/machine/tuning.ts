import { toFailure } from '#core/base/errors.ts';
import type { JobEvent } from '#core/protocol/jobs/index.ts';
import type { Outcome } from '#core/protocol/jobs/job.ts';
import type { TuneEvent } from '#core/protocol/jobs/tune.ts';
import { failedTrial, type Skipped, type Trial, type Tuning } from '#core/studies/tune/model.ts';
import { runInEngine } from './run-in-engine.ts';
import type { JobStarter } from './job-starter.ts';

type Stage = Extract<TuneEvent, { limitSeconds: number }>;

const LONGEST_LIMIT_SECONDS = 24 * 3600;

/**
 * Supervises a sweep so that a configuration that crashes or hangs costs only itself: it is marked
 * as failed, and a new engine goes on with the rest.
 */
export const startTuning: JobStarter<'tune'> = (request, onEvent, options) => {
  const began = performance.now();
  const trials: Trial[] = [];
  const skipped: Skipped[] = [];
  let { kernel } = request;
  let isFirstEngine = true;
  let stopped = false;
  let stopEngine = (): void => undefined;

  /** Null if another engine is needed. */
  async function runEngine(): Promise<Outcome<Tuning> | null> {
    const trialsBefore = trials.length;
    const seen: { stage: Stage | null; hung: boolean } = { stage: null, hung: false };
    let watchdog: NodeJS.Timeout | undefined;
    function follow(event: JobEvent<'tune'>): unknown {
      // Which kernel is the slowest may differ from one engine to the next.
      if (event.kind === 'subject') kernel = event.subject.timed ? undefined : event.subject.kernel;
      else if (event.kind === 'trial') trials.push(event.trial);
      else if (event.kind === 'skipped') skipped.push(event.skipped);
      else if ('limitSeconds' in event) {
        seen.stage = event;
        clearTimeout(watchdog);
        const giveUp = () => {
          seen.hung = true;
          job.stop();
        };
        watchdog = setTimeout(giveUp, 1000 * Math.min(event.limitSeconds, LONGEST_LIMIT_SECONDS));
      }
      return onEvent(event);
    }
    const seconds = (performance.now() - began) / 1000;
    const done = isFirstEngine ? undefined : { trials, skipped, seconds };
    isFirstEngine = false;
    const job = runInEngine('tune', { ...request, kernel, done }, follow, options);
    stopEngine = job.stop;
    const outcome = await job.outcome;
    clearTimeout(watchdog);

    const { stage, hung } = seen;
    if (outcome.ok || stopped || !stage) return outcome;
    const { kind, message } = outcome.failure;
    if (stage.kind === 'original') {
      if (!hung) return outcome;
      const cause = `The kernel as it is had not finished after ${stage.limitSeconds} s, and was stopped.`;
      const hint = 'Look for a loop that never ends, or allow more time.';
      return { ok: false, failure: { kind: 'timeout', message: cause, hint } };
    }
    if (!hung && kind !== 'crash' && kind !== 'opencl') return outcome;
    if (stage.kind === 'confirming') {
      const notes = [
        ...stage.tuning.notes,
        `The best is unconfirmed: when it was measured again, the run ${hung ? 'hung' : 'crashed'}.`,
      ];
      return { ok: true, result: { ...stage.tuning, notes } };
    }
    // An earlier trial may have damaged the process, so only a fresh engine's crash is proof.
    if ((!hung || !stage.isAlone) && trials.length > trialsBefore) return null;
    const problem = hung
      ? `It had not finished after ${Math.ceil(stage.limitSeconds)} s.`
      : message;
    const trial = failedTrial(stage.configuration, problem);
    if (stage.isBuild) trial.unbuilt = true;
    trials.push(trial);
    await onEvent({ kind: 'trial', trial });
    return null;
  }

  async function supervise(): Promise<Outcome<Tuning>> {
    while (!stopped) {
      const outcome = await runEngine();
      if (outcome) return outcome;
    }
    return { ok: false, failure: { kind: 'cancelled', message: 'Stopped.' } };
  }

  return {
    outcome: supervise().catch((error: unknown) => ({ ok: false, failure: toFailure(error) })),
    stop() {
      stopped = true;
      stopEngine();
    },
  };
};
