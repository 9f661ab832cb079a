import { wrap, type Remote } from 'comlink';
import type { RequestOf } from '#core/protocol/app/service.ts';
import type { JobName, JobRequest, JobResult } from '#core/protocol/jobs/index.ts';
import type { Outcome, RunningJob } from '#core/protocol/jobs/job.ts';
import type { Distribution } from '#core/timeline/distribution.ts';
import type { SearchResult } from '#core/timeline/search.ts';
import type { Highlight } from '#core/timeline/subset.ts';
import type { CommandType, Trace } from '#core/trace/model.ts';
import { whileBusy } from '../busy.ts';
import { openPort } from '../api.ts';
import { runningJob } from '../../model/activities/jobs.ts';
import { release } from '../memory.ts';
import type { AnalysedTrace } from './analysed-trace.ts';
import type { HighlightArguments, Queries } from './queries.ts';
import type { TaskMessage, TaskOrder, Tasks, Update } from './tasks.ts';

type ArgumentsOf<Task extends keyof Tasks> =
  Parameters<Tasks[Task]> extends [unknown, ...infer Rest] ? Rest : never;

export interface TraceListener<Name extends JobName = JobName> {
  onEvent?(event: Exclude<Update<Name>, { kind: 'indexed' | 'analysed' }>): void;
  /** Called again and again as a trace grows. The last call for it carries its analysis. */
  onTrace?(traceNumber: number, analysed: AnalysedTrace): void;
}

/** Runs the task in a worker of its own, whose memory all returns when the task ends or stops. */
export function startTask<Task extends keyof Tasks>(
  task: Task,
  args: ArgumentsOf<Task>,
  listener: TraceListener = {},
): RunningJob<unknown> {
  const worker = new Worker(new URL('./tasks.ts', import.meta.url), { type: 'module' });
  const main = openPort();
  const latest = new Map<number, AnalysedTrace>();
  let end: (outcome: Outcome<unknown>) => void;
  const outcome = new Promise<Outcome<unknown>>((resolve) => {
    end = (outcome) => {
      worker.onmessage = null;
      worker.terminate();
      latest.clear();
      resolve(outcome);
    };
  });
  worker.onmessage = ({ data }: MessageEvent<TaskMessage>) => {
    if ('outcome' in data) return end(data.outcome);
    const { update } = data;
    if (update.kind !== 'indexed' && update.kind !== 'analysed') return listener.onEvent?.(update);
    const before = latest.get(update.number);
    const now =
      update.kind === 'indexed'
        ? { trace: update.trace, index: update.index, analysis: null }
        : before && { ...before, analysis: update.analysis };
    if (!now) return;
    if (before && before.trace !== now.trace) release(before.trace);
    latest.set(update.number, now);
    listener.onTrace?.(update.number, now);
  };
  worker.onerror = ({ message = 'A worker could not be started.' }) =>
    end({ ok: false, failure: { kind: 'internal', message } });
  worker.postMessage({ task, args, main } satisfies TaskOrder, [main]);
  return {
    outcome: whileBusy(outcome),
    stop: () => end({ ok: false, failure: { kind: 'cancelled', message: 'Stopped.' } }),
  };
}

/** Starts a job and assembles its traces off the UI thread. Stopping keeps what has arrived. */
export function startCapture<Name extends JobName>(
  name: Name,
  request: JobRequest<Name>,
  listener: TraceListener<Name>,
  keptAs?: string,
): RunningJob<JobResult<Name>> {
  const id = keptAs ?? crypto.randomUUID();
  const job: RequestOf<'job'> = { name, request, id, keep: keptAs !== undefined };
  const { outcome } = startTask('capture', [job], listener as TraceListener);
  return runningJob(name, id, outcome as Promise<Outcome<JobResult<Name>>>);
}

const QUERY_WORKER_IDLE_MS = 5000;

let queryWorker: { worker: Worker; remote: Remote<Queries>; trace?: Trace } | null = null;
let queriesPending = 0;
let idleTimer: ReturnType<typeof setTimeout> | undefined;

let lastInLine: Promise<unknown> = Promise.resolve();

/** Questions take turns, so that one withdrawn while it waits, as by more typing, is never asked. */
function ask<Answer>(
  trace: Trace,
  question: (queries: Remote<Queries>) => Promise<Answer>,
  signal?: AbortSignal,
): Promise<Answer> {
  const answer = lastInLine.then(() => {
    signal?.throwIfAborted();
    return askNow(trace, question, signal);
  });
  // Holding neither answer nor error lets their memory go.
  lastInLine = Promise.allSettled([answer]).then(() => undefined);
  return whileBusy(answer);
}

async function askNow<Answer>(
  trace: Trace,
  question: (queries: Remote<Queries>) => Promise<Answer>,
  signal?: AbortSignal,
): Promise<Answer> {
  if (!queryWorker) {
    const worker = new Worker(new URL('./queries.ts', import.meta.url), { type: 'module' });
    queryWorker = { worker, remote: wrap<Queries>(worker) };
  }
  // Its columns are shared, but a million names are not, so it is sent once.
  if (queryWorker.trace !== trace) void queryWorker.remote.hold(trace);
  queryWorker.trace = trace;
  clearTimeout(idleTimer);
  queriesPending++;
  try {
    const answer = await question(queryWorker.remote);
    signal?.throwIfAborted();
    return answer;
  } finally {
    if (--queriesPending === 0) {
      idleTimer = setTimeout(() => {
        queryWorker?.worker.terminate();
        queryWorker = null;
      }, QUERY_WORKER_IDLE_MS);
    }
  }
}

export function searchRun(
  trace: Trace,
  query: string,
  signal?: AbortSignal,
): Promise<SearchResult> {
  return ask(trace, (queries) => queries.search(query), signal);
}

export function distributionIn(
  trace: Trace,
  name: number,
  type: CommandType,
  signal?: AbortSignal,
): Promise<Distribution> {
  return ask(trace, (queries) => queries.distribution(name, type), signal);
}

export function highlightIn(
  trace: Trace,
  given: HighlightArguments,
  signal?: AbortSignal,
): Promise<Highlight> {
  return ask(trace, (queries) => queries.highlight(...given), signal);
}
