import {
  contractOf,
  type JobName,
  type JobRequest,
  type JobResult,
} from '#core/protocol/jobs/index.ts';
import type { Outcome } from '#core/protocol/jobs/job.ts';
import { splitChoice } from '#core/protocol/machines.ts';
import { whileBusy } from '../../platform/busy.ts';
import type { Connection } from '../../platform/connection.ts';
import { followJob, STOPPED } from '../../platform/job-stream.ts';
import type { RunTask, TaskOptions } from '../../platform/worker/client.ts';
import type { Notices } from './notices.ts';

interface JobOptions extends TaskOptions {
  /** The activity whose journal gets the job's messages. Only such a job gives updates. */
  keepAs?: string;
  /** The machine, for a job whose request names no device. */
  host?: string;
  /** Called once no other job is in its way. */
  onTurn?(): void;
}

/** The window's name for a device tells its machine, which itself knows only the index. */
function routed<Request extends object>(request: Request, host: string | undefined) {
  if (!('device' in request) || typeof request.device !== 'string') return { request, host };
  const choice = splitChoice(request.device);
  return { request: { ...request, device: choice.device }, host: choice.host };
}

/** Starts every job of the window, in order. One that measures has its machine to itself. */
export class Jobs {
  private readonly line = new Set<{ alone: boolean; host?: string; ended: Promise<unknown> }>();

  constructor(
    private readonly platform: Connection & { runTask: RunTask },
    private readonly notices: Notices,
  ) {}

  /** Never rejects. A job that is stopped keeps its turn until it has really ended. */
  run<Name extends JobName>(
    name: Name,
    given: JobRequest<Name>,
    options: JobOptions = {},
  ): Promise<Outcome<JobResult<Name>>> {
    const { signal } = options;
    const alone = contractOf(name).needsDeviceAlone;
    const { request, host } = routed(given, options.host);
    const ahead = [...this.line]
      .filter((other) => other.host === host && (alone || other.alone))
      .map(({ ended }) => ended);
    const stopped = new Promise((resolve) => {
      if (signal?.aborted) resolve(null);
      signal?.addEventListener('abort', resolve);
    });
    let leave: (value: null) => void;
    const place = { alone, host, ended: new Promise((resolve) => (leave = resolve)) };
    this.line.add(place);
    const inTurn = async (): Promise<Outcome<JobResult<Name>>> => {
      // With none ahead it begins at once, so that the engine works while the window is redrawn.
      if (ahead.length > 0) await Promise.race([Promise.all(ahead), stopped]);
      return signal?.aborted ? STOPPED : this.begin(name, request, { ...options, host });
    };
    return whileBusy(
      inTurn().finally(() => {
        this.line.delete(place);
        leave(null);
      }),
    );
  }

  private async begin<Name extends JobName>(
    name: Name,
    request: JobRequest<Name>,
    { signal, host, keepAs, onTurn, onUpdate }: JobOptions,
  ): Promise<Outcome<JobResult<Name>>> {
    const { api, stream, runTask } = this.platform;
    const job = {
      name,
      request,
      host,
      id: keepAs ?? crypto.randomUUID(),
      keep: keepAs !== undefined,
    };
    // The job is stopped and its worker is not, so that what has been measured still arrives.
    const stop = (): void => void api.stopJob({ id: job.id }).catch(this.notices.reportError);
    signal?.addEventListener('abort', stop);
    onTurn?.();
    const outcome = await (job.keep
      ? runTask('job', job, { onUpdate })
      : followJob(stream('job', job), () => undefined));
    signal?.removeEventListener('abort', stop);
    return outcome as Outcome<JobResult<Name>>;
  }
}
