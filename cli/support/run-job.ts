import { ClscopeError, type Failure } from '#core/base/errors.ts';
import { JobTraces } from '#core/capture/collector.ts';
import type { JobEvent, JobName, JobRequest, JobResult } from '#core/protocol/jobs/index.ts';
import type { CommonEvent, Outcome } from '#core/protocol/jobs/job.ts';
import type { Provenance } from '#core/protocol/provenance.ts';
import type { Trace } from '#core/trace/model.ts';
import type { EventHandler, JobOptions } from '#engine/machine/job-starter.ts';
import { EXIT_STATUS, reportFailure } from './failure.ts';
import { chosenMachine } from './host.ts';
import { claimJobOutputs, save } from './outputs.ts';
import { isStdoutTaken, printableLines } from './print.ts';
import { say, showStatus } from './status.ts';

/** All that a job gave, however it ended. */
export interface Ending<Name extends JobName> {
  outcome: Outcome<JobResult<Name>>;
  traces: (Trace | null)[];
  provenance: Provenance | null;
}

interface TerminalJobOptions<Name extends JobName> extends JobOptions {
  onEvent?: EventHandler<Name>;
  /** Keeps stdout for the JSON: the kernel's printf goes to stderr. */
  json?: boolean;
  saves?: Save<Name>[];
  /** The user has seen it already, from an earlier run. */
  hidesOutput?: boolean;
}

/** A file to write once the job has ended, if the user named one and there is something to save. */
interface Save<Name extends JobName> {
  path: string | undefined;
  write(path: string, ending: Ending<Name>): Promise<Failure | null>;
}

export function wasCutShort(outcome: Outcome<unknown>): boolean {
  return !outcome.ok && ['cancelled', 'timeout', 'crash', 'machine'].includes(outcome.failure.kind);
}

export function savedAs<Name extends JobName, Value>(
  path: string | undefined,
  valueOf: (ending: Ending<Name>) => Value | null,
  toText: (value: Value) => Iterable<string>,
): Save<Name> {
  return {
    path,
    async write(path, ending) {
      const value = valueOf(ending);
      if (value !== null) return save(path, () => toText(value));
      // A file of that name from an earlier run would otherwise pass for this one's.
      if (wasCutShort(ending.outcome)) say(`Nothing was finished, so ${path} was not written.`);
      return null;
    },
  };
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGALRM', 'SIGXCPU'] as const;
/** A batch system sends these to a whole job, for the program in it. They would end Node. */
const PASSING_SIGNALS = ['SIGUSR1', 'SIGUSR2'] as const;

/** No signal ends the process until the function that this gives is called. */
function holdSignals(onStop: () => void): () => void {
  const ignore = (): void => undefined;
  for (const signal of STOP_SIGNALS) process.on(signal, onStop);
  for (const signal of PASSING_SIGNALS) process.on(signal, ignore);
  return () => {
    for (const signal of STOP_SIGNALS) process.off(signal, onStop);
    for (const signal of PASSING_SIGNALS) process.off(signal, ignore);
  };
}

/** Shows a job's progress and its kernels' output. */
class JobDisplay {
  /** The stream whose last line the kernel left open, which a progress line would erase. */
  private open: NodeJS.WriteStream | null = null;

  constructor(private readonly keepsStdoutClear: boolean) {}

  show(event: CommonEvent): void {
    if (event.kind === 'progress' && !this.open) {
      const { label, done = 0, total } = event;
      showStatus(total ? `${label} ${Math.floor((100 * done) / total)}%` : `${label}…`);
    } else if (event.kind === 'output' && event.text) {
      if (!this.open) showStatus('');
      const stream = this.keepsStdoutClear ? process.stderr : process[event.stream];
      stream.write(printableLines(event.text));
      this.open = event.text.endsWith('\n') ? null : stream;
    }
  }

  end(): void {
    this.open?.write('\n');
    showStatus('');
  }
}

/**
 * Runs a job in the terminal, and saves what it gave. A signal stops the job, and never the saving.
 * A file that could not be written has been reported, and has set the exit status.
 */
export async function attemptJob<Name extends JobName>(
  name: Name,
  request: JobRequest<Name>,
  { onEvent, json, hidesOutput, saves = [], terminal, ...options }: TerminalJobOptions<Name> = {},
): Promise<Ending<Name> & { isSaved: boolean }> {
  await claimJobOutputs(
    name,
    request,
    saves.flatMap(({ path }) => path ?? []),
  );
  const keepsStdoutClear = json === true || isStdoutTaken();
  const display = new JobDisplay(keepsStdoutClear);
  const traces = new JobTraces();
  let provenance: Provenance | null = null;
  let [isSaving, isStopDue] = [false, false];
  const follow: EventHandler<Name> = (event) => {
    const own = event as JobEvent<JobName>;
    if (own.kind === 'saving') isSaving = own.isSaving;
    if (isStopDue && !isSaving) job.stop();
    const common = event as CommonEvent;
    if (common.kind === 'capture') traces.add(common);
    if (common.kind === 'measuring') provenance = common.provenance;
    if (!hidesOutput || common.kind !== 'output') display.show(common);
    return onEvent?.(event);
  };

  let onSignal = (): void => {
    // A second signal is obeyed at once, as the job may be waiting on a pipe that nobody reads.
    if (!isSaving || isStopDue) return job.stop();
    isStopDue = true;
    say('The buffers are being saved first. Stop it again to give them up.');
  };
  const releaseSignals = holdSignals(() => onSignal());
  const job = chosenMachine().start(name, request, follow, {
    ...options,
    terminal: terminal && !keepsStdoutClear,
  });
  const outcome = await job.outcome;
  display.end();
  onSignal = () => {
    say('What was measured is being saved first.');
    process.exitCode ||= EXIT_STATUS.interrupted;
  };

  const ending = { outcome, traces: traces.finish(), provenance };
  const failures: (Failure | null)[] = [];
  for (const each of saves)
    if (each.path !== undefined) failures.push(await each.write(each.path, ending));
  releaseSignals();
  for (const failure of failures) if (failure) reportFailure(failure);
  return { ...ending, isSaved: !failures.some(Boolean) };
}

/** As `attemptJob`, for a command that has nothing to show after a failure. */
export async function runJob<Name extends JobName>(
  name: Name,
  request: JobRequest<Name>,
  options?: TerminalJobOptions<Name>,
): Promise<JobResult<Name>> {
  const { outcome } = await attemptJob(name, request, options);
  if (!outcome.ok) throw new ClscopeError(outcome.failure);
  return outcome.result;
}
