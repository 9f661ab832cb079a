import { ClscopeError } from '#core/base/errors.ts';
import type { JobName, JobRequest, JobResult } from '#core/protocol/jobs/index.ts';
import type { CommonEvent, Outcome } from '#core/protocol/jobs/job.ts';
import { startJob, type EventHandler, type JobOptions } from '#engine/machine/start-job.ts';
import { printable, printableLines } from './print.ts';

interface TerminalJobOptions<Name extends JobName> extends JobOptions {
  onEvent?: EventHandler<Name>;
  /** Keeps stdout for the JSON: the kernel's printf goes to stderr. */
  json?: boolean;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function showStatus(text: string): void {
  if (process.stderr.isTTY)
    process.stderr.write(`\r\x1b[K${printable(text).slice(0, (process.stderr.columns || 80) - 1)}`);
}

/** Runs a job with a progress line, the kernel's output and Ctrl+C, and gives its outcome. */
export async function attemptJob<Name extends JobName>(
  name: Name,
  request: JobRequest<Name>,
  { onEvent, json, ...options }: TerminalJobOptions<Name> = {},
): Promise<Outcome<JobResult<Name>>> {
  /** The stream whose last line the kernel left open, which a progress line would erase. */
  const open: { stream: NodeJS.WriteStream | null } = { stream: null };
  const show = (event: CommonEvent): void => {
    if (event.kind === 'progress' && !open.stream) {
      showStatus(
        event.total
          ? `${event.label} ${Math.floor((100 * (event.done ?? 0)) / event.total)}%`
          : `${event.label}…`,
      );
    } else if (event.kind === 'output' && event.text) {
      if (!open.stream) showStatus('');
      const stream = json ? process.stderr : process[event.stream];
      stream.write(printableLines(event.text));
      open.stream = event.text.endsWith('\n') ? null : stream;
    }
  };
  const job = startJob(
    name,
    request,
    (event) => {
      show(event as CommonEvent);
      return onEvent?.(event);
    },
    options,
  );
  const stop = (): void => job.stop();
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  const outcome = await job.outcome;
  for (const signal of STOP_SIGNALS) process.off(signal, stop);
  open.stream?.write('\n');
  showStatus('');
  return outcome;
}

/** As `attemptJob`, for a command that has nothing to show after a failure. */
export async function runJob<Name extends JobName>(
  name: Name,
  request: JobRequest<Name>,
  options?: TerminalJobOptions<Name>,
): Promise<JobResult<Name>> {
  const outcome = await attemptJob(name, request, options);
  if (!outcome.ok) throw new ClscopeError(outcome.failure);
  return outcome.result;
}
