import { watchForRest } from '#core/base/rest.ts';
import type { Outcome } from '#core/protocol/jobs/job.ts';
import type { Trace } from '#core/trace/model.ts';
import { whileBusy } from '../busy.ts';
import { openPort } from '../connection.ts';
import { STOPPED } from '../job-stream.ts';
import type { AnswerOf, InputOf, TaskName, Update } from './tasks.ts';
import type { Order, Report } from './worker.ts';

export interface TaskOptions {
  signal?: AbortSignal;
  onUpdate?(update: Update): void;
}

/** Does a task off the window's thread. Never rejects. */
export type RunTask = <Task extends TaskName>(
  task: Task,
  input: InputOf<Task>,
  options?: TaskOptions,
) => Promise<Outcome<AnswerOf<Task>>>;

const HOLDER_IDLE_MS = 5000;

const startWorker = (): Worker =>
  new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });

const startConnected = () => ({ worker: startWorker(), main: openPort() });

function order(
  worker: Worker,
  main: MessagePort,
  task: TaskName,
  input: object,
  { signal, onUpdate }: TaskOptions,
): Promise<Outcome<unknown>> {
  let stop: () => void;
  return new Promise<Outcome<unknown>>((resolve) => {
    signal?.addEventListener('abort', (stop = () => resolve(STOPPED)));
    worker.onmessage = ({ data }: MessageEvent<Report>) =>
      'outcome' in data ? resolve(data.outcome) : onUpdate?.(data.update);
    worker.onerror = ({ message = 'A worker could not be started.' }) =>
      resolve({ ok: false, failure: { kind: 'internal', message } });
    worker.postMessage({ task, input, main } satisfies Order, [main]);
  }).finally(() => {
    worker.onmessage = worker.onerror = null;
    signal?.removeEventListener('abort', stop);
  });
}

/**
 * A task gets a worker of its own, whose memory all returns when the task ends or is stopped.
 * Questions about a `trace` take turns in one worker that holds it: its columns are shared, but a
 * million names are not, and should not be sent again with each key that is typed.
 */
export function taskRunner(): RunTask {
  let holder: { worker: Worker; trace?: Trace } | null = null;
  let idleTimer: ReturnType<typeof setTimeout> | undefined;
  let lastInLine: Promise<unknown> = Promise.resolve();

  let ahead: { worker: Worker; main: MessagePort } | null = null;
  // A worker takes longer to load than a small run, so the next is started once the window is at rest.
  const watch = watchForRest(() => {
    ahead = startConnected();
    // The task that starts another in its place tells what is wrong.
    ahead.worker.onerror = () => (ahead = null);
  });

  function runAlone(
    task: TaskName,
    input: object,
    options: TaskOptions,
  ): Promise<Outcome<unknown>> {
    const { worker, main } = ahead ?? startConnected();
    ahead = null;
    const outcome = order(worker, main, task, input, options).finally(() => worker.terminate());
    watch(outcome);
    return outcome;
  }

  async function ask(task: TaskName, input: { trace: Trace }): Promise<Outcome<unknown>> {
    clearTimeout(idleTimer);
    holder ??= { worker: startWorker() };
    const trace = holder.trace === input.trace ? null : input.trace;
    holder.trace = input.trace;
    const outcome = await order(holder.worker, openPort(), task, { ...input, trace }, {});
    idleTimer = setTimeout(dismissHolder, HOLDER_IDLE_MS);
    return outcome;
  }

  function dismissHolder(): void {
    holder?.worker.terminate();
    holder = null;
  }

  function run(task: TaskName, input: object, options: TaskOptions): Promise<Outcome<unknown>> {
    if (options.signal?.aborted) return Promise.resolve(STOPPED);
    if (!('trace' in input)) return runAlone(task, input, options);
    const outcome = lastInLine.then(() =>
      options.signal?.aborted ? STOPPED : ask(task, input as { trace: Trace }),
    );
    // Not holding the answer lets its memory go.
    lastInLine = outcome.then(() => undefined);
    return outcome;
  }

  return ((task, input, options = {}) => whileBusy(run(task, input, options))) as RunTask;
}
