/** Fills a run in the store from a worker's task, be it a live job, a replay or a file. */
import type { Outcome, RunningJob } from '#core/protocol/jobs/job.ts';
import type { RecordResult } from '#core/protocol/jobs/record.ts';
import type { RunResult } from '#core/protocol/jobs/run.ts';
import { findRun, NO_CONTENTS, updateRun, type OutputChunk, type Run } from './runs.ts';
import type { TraceListener } from '../../platform/worker/client.ts';
import { Pacer } from '../../platform/worker/pacer.ts';
import { keepRun, noteUse } from './keeping.ts';

export const fillings = new Map<string, { done: Promise<Run | null>; stop(): void }>();

function withOutput(output: OutputChunk[], { stream, text }: OutputChunk): OutputChunk[] {
  const last = output.at(-1);
  return last?.stream === stream
    ? output.with(-1, { stream, text: last.text + text })
    : [...output, { stream, text }];
}

/** `run` has the status that it had before it was filled. */
function endingOf(run: Run, outcome: Outcome<unknown>, stopped: boolean): Partial<Run> {
  if (!outcome.ok) {
    const { failure } = outcome;
    return { status: failure.kind === 'cancelled' ? 'stopped' : 'failed', failure };
  }
  if (run.source.kind === 'record') {
    const { exitStatus } = outcome.result as RecordResult;
    // A recording that is stopped ends well, and its program with the signal that we sent.
    if (stopped || run.status === 'stopped') return { status: 'stopped' };
    const empty = run.trace?.warnings.find(({ code }) => code === 'nothing-recorded');
    if (empty) return { status: 'failed', failure: { kind: 'input', message: empty.message } };
    if (exitStatus === 0) return { status: 'done' };
    const message = `The program ended with exit status ${exitStatus}.`;
    return {
      status: 'failed',
      failure: { kind: 'crash', message, hint: 'See Output for what it printed.' },
    };
  }
  return {
    status: 'done',
    result: run.source.kind === 'run' ? (outcome.result as RunResult) : null,
  };
}

export function fillRun(
  before: Run,
  status: 'running' | 'loading',
  start: (listener: TraceListener) => RunningJob<unknown>,
): Promise<Run | null> {
  const { id } = before;
  let { output, programs } = NO_CONTENTS;
  let pending: Partial<Run> = {};
  let stopped = false;

  function flush(): void {
    updateRun(id, pending);
    pending = {};
  }
  const redraws = new Pacer(flush);
  function change(part: Partial<Run>): void {
    Object.assign(pending, part);
    redraws.request();
  }

  const liveLabel = before.source.kind === 'record' ? 'Recording' : 'Starting';
  const label = status === 'running' ? liveLabel : 'Reading';
  updateRun(id, { ...NO_CONTENTS, status, progress: { label } });
  const job = start({
    onEvent(event) {
      if (event.kind === 'output') change({ output: (output = withOutput(output, event)) });
      if (event.kind === 'built') change({ programs: (programs = [...programs, event.program]) });
      if (event.kind === 'progress') {
        const isReplayed = status === 'loading' && before.source.kind !== 'file';
        if (!isReplayed) change({ progress: event });
      }
    },
    onTrace(_number, analysed) {
      const elapsedNs = analysed.analysis?.elapsedNs ?? null;
      change({ ...analysed, elapsedNs, commandCount: analysed.trace.commands.count });
    },
  });

  const done = job.outcome.then(async (outcome) => {
    redraws.cancel();
    const trace = pending.trace ?? findRun(id)?.trace ?? null;
    fillings.delete(id);
    const { elapsedNs, commandCount } = before;
    // A load that was stopped, or a file that was missing, is read afresh when next chosen.
    const loaded =
      status === 'running' || (!stopped && (outcome.ok || before.source.kind !== 'file'));
    Object.assign(
      pending,
      { progress: null, loaded },
      endingOf({ ...before, trace }, outcome, stopped),
      !loaded && { elapsedNs, commandCount },
    );
    flush();
    noteUse(id);
    if (loaded) await keepRun(id);
    return findRun(id);
  });
  fillings.set(id, {
    done,
    stop() {
      stopped = true;
      job.stop();
    },
  });
  return done;
}
