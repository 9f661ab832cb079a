import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { toFailure, type Failure } from '#core/base/errors.ts';
import type { JobEvent, JobName, JobRequest, JobResult } from '#core/protocol/jobs/index.ts';
import type { CommonEvent, Outcome, RunningJob } from '#core/protocol/jobs/job.ts';
import { decodeFrames, encodeFrame } from '#system/frames.ts';
import { plainNode } from '#system/installation/index.ts';
import { killProcessGroup } from '#system/process-group.ts';
import { REPLY_FD, WARM_UP_FD, type JobOrder, type Reply } from '#core/protocol/worker.ts';
import { explainCrash } from './crash.ts';
import { engineFor } from './engine-process.ts';
import type { EventHandler, JobOptions } from './job-starter.ts';
import { forwardCapped } from './output.ts';

/** Time for an engine that has answered to flush its output. Some drivers hang as they unload. */
const EXIT_GRACE_MS = 2000;
const ERROR_TAIL_CHARACTERS = 4000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs one job in an engine process of its own, so that a crash or a hang costs only that job. */
export function runInEngine<Name extends JobName>(
  name: Name,
  request: JobRequest<Name>,
  onEvent: EventHandler<Name>,
  { timeoutSeconds, env, folder, host }: JobOptions = {},
): RunningJob<JobResult<Name>> {
  const child = engineFor({ env, folder });
  let outcome: Outcome<JobResult<Name>> | undefined;
  let doing: string | null = null;
  let errorTail = '';
  let warmUpText = '';
  let hasPrinted = false;
  let timer: NodeJS.Timeout | undefined;
  let exited = false;
  let hasAnswered = false;
  let hostEnd: bigint | undefined;
  let latestTrace: number | undefined;

  const kill = (): void => {
    hostEnd ??= process.hrtime.bigint();
    if (child.pid !== undefined && !exited) killProcessGroup(child.pid);
  };
  const fail = (failure: Failure): void => {
    outcome ??= { ok: false, failure };
    kill();
  };
  const deliver = async (event: JobEvent<Name>): Promise<void> => {
    try {
      await onEvent(event);
    } catch (error) {
      outcome = { ok: false, failure: toFailure(error) };
      kill();
    }
  };

  async function readReplies(): Promise<void> {
    for await (const frame of decodeFrames(child.stdio[REPLY_FD] as Readable)) {
      const reply = frame as Reply<Name>;
      if ('event' in reply) {
        const common = reply.event as CommonEvent;
        if (common.kind === 'progress') doing = common.label;
        if (common.kind === 'capture') latestTrace = common.trace;
        await deliver(reply.event);
      } else {
        outcome ??= reply.outcome;
        hasAnswered = true;
        clearTimeout(timer);
        timer = setTimeout(kill, EXIT_GRACE_MS);
      }
    }
  }

  async function supervise(): Promise<Outcome<JobResult<Name>>> {
    try {
      await Promise.all([once(child, 'close'), readReplies()]);
    } catch (error) {
      fail({
        kind: 'internal',
        message: `The engine could not be run with ${plainNode()}: ${toFailure(error).message}`,
        hint: 'Start the app with the clscope command, or set CLSCOPE_NODE to Node 20.19 or later.',
      });
    }
    clearTimeout(timer);
    if (!outcome?.ok && !hasPrinted && warmUpText !== '')
      await deliver({ kind: 'output', stream: 'stdout', text: warmUpText });
    if (!hasAnswered && latestTrace !== undefined)
      await deliver({ kind: 'capture', trace: latestTrace, event: { kind: 'describe', hostEnd } });
    return (
      outcome ?? {
        ok: false,
        failure: explainCrash({ code: child.exitCode, signal: child.signalCode }, doing, errorTail),
      }
    );
  }

  child.once('exit', () => {
    kill();
    exited = true;
  });
  // A write fails only where the engine has died, and its exit tells why.
  child.stdin.on('error', () => undefined);
  child.stdin.write(encodeFrame({ name, request, host } satisfies JobOrder<Name>));
  for (const stream of ['stdout', 'stderr'] as const) {
    forwardCapped(child[stream], (text) => void deliver({ kind: 'output', stream, text }));
  }
  child.stdout.once('data', () => (hasPrinted = true));
  forwardCapped(child.stdio[WARM_UP_FD] as Readable, (text) => (warmUpText += text));
  child.stderr.on(
    'data',
    (chunk: Buffer) => (errorTail = (errorTail + chunk.toString()).slice(-ERROR_TAIL_CHARACTERS)),
  );
  if (timeoutSeconds !== undefined) {
    const failure: Failure = {
      kind: 'timeout',
      message: `The run timed out: it had not finished after ${timeoutSeconds} s, and was stopped.`,
      hint: 'Look for a loop that never ends, or allow more time.',
    };
    timer = setTimeout(fail, Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MS), failure);
  }

  return { outcome: supervise(), stop: () => fail({ kind: 'cancelled', message: 'Stopped.' }) };
}
