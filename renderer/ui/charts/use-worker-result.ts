import { wrap } from 'comlink';
import { useEffect, useState } from 'react';
import { toFailure } from '#core/base/errors.ts';
import type { Outcome } from '#core/protocol/jobs/job.ts';
import { whileBusy } from '../../platform/busy.ts';

/** What a worker's one exposed function makes of an input, or null if cancelled. Ends the worker. */
export function askWorker<Result>(
  worker: Worker,
  input: object,
  signal: AbortSignal,
): Promise<Outcome<Result> | null> {
  return new Promise<Outcome<Result> | null>((resolve) => {
    const fail = (error: unknown) => resolve({ ok: false, failure: toFailure(error) });
    signal.addEventListener('abort', () => resolve(null));
    worker.addEventListener('error', ({ message }) => fail(message));
    const compute = wrap<(input: object) => unknown>(worker);
    compute(input).then((result) => resolve({ ok: true, result: result as Result }), fail);
  }).finally(() => worker.terminate());
}

/**
 * Makes a hook that gives a worker's answer, or null until it has one.
 * A result lives as long as its input, and leaving the view cancels the work.
 */
export function workerHook<Input extends object, Result>(
  startWorker: () => Worker,
): (input: Input | null) => Outcome<Result> | null {
  const outcomes = new WeakMap<Input, Outcome<Result>>();

  return function useWorkerResult(input) {
    const [, setFinished] = useState(0);
    useEffect(() => {
      if (!input || outcomes.has(input)) return undefined;
      const attempt = new AbortController();
      void whileBusy(
        askWorker<Result>(startWorker(), input, attempt.signal).then((outcome) => {
          if (outcome) outcomes.set(input, outcome);
          setFinished((count) => count + 1);
        }),
      );
      return () => attempt.abort();
    }, [input]);
    return (input && outcomes.get(input)) ?? null;
  };
}
