import { inputError } from '#core/base/errors.ts';
import type { JobName } from '#core/protocol/jobs/index.ts';
import {
  DESTINATION_RULE,
  isDestination,
  type ConnectionProgress,
  type ConnectionState,
  type MachineAddress,
} from '#core/protocol/machines.ts';
import type { StartJob } from '../job-starter.ts';
import { machineOf, type Machine } from '../machine.ts';
import type { Ask } from './askpass.ts';
import { Connection } from './connection.ts';
import { RemoteJob } from './remote-job.ts';

/** A prefix may hold a whole GPU of a cluster for as long as the connection lasts. */
const IDLE_MS = { plain: 60 * 60_000, withPrefix: 2 * 60_000 };

export interface SshMachineOptions {
  /** Absent: ssh asks at the terminal. */
  ask?: Ask;
  onState?: (state: ConnectionState) => void;
}

/** A machine that is reached over ssh. It connects for its first job, and again after any cut. */
export class SshMachine implements Machine {
  state: ConnectionState = { status: 'idle' };
  private link: { connection: Connection; jobs: Set<RemoteJob<JobName>> } | null = null;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly address: MachineAddress,
    private readonly options: SshMachineOptions = {},
  ) {
    if (!isDestination(address.destination))
      throw inputError(`"${address.destination}" is not an ssh destination.`, DESTINATION_RULE);
  }

  private readonly startThere: StartJob = (name, request, onEvent, options = {}) => {
    clearTimeout(this.idleTimer);
    const { connection, jobs } = (this.link ??= this.connect());
    const host = this.address.destination;
    const job = new RemoteJob(connection, host, name, request, onEvent, options);
    const known = job as unknown as RemoteJob<JobName>;
    jobs.add(known);
    const { state } = this;
    // Not before the caller has the job in hand.
    if (state.status === 'connecting')
      queueMicrotask(() => void job.tell({ kind: 'progress', ...state.progress }));
    return {
      stop: () => job.stop(),
      outcome: job.outcome.finally(() => {
        jobs.delete(known);
        if (jobs.size === 0 && this.link?.connection === connection) this.rest();
      }),
    };
  };

  readonly start: StartJob = machineOf(this.startThere).start;

  /** Its jobs end as stopped. */
  disconnect(): void {
    clearTimeout(this.idleTimer);
    this.link?.connection.close();
    this.link = null;
    this.change({ status: 'idle' });
  }

  private connect(): NonNullable<SshMachine['link']> {
    const jobs = new Set<RemoteJob<JobName>>();
    const isCurrent = (): boolean => this.link?.connection === connection;
    const onProgress = (progress: ConnectionProgress): void => {
      if (!isCurrent() || this.state.status !== 'connecting') return;
      this.change({ status: 'connecting', progress });
      for (const job of jobs) void job.tell({ kind: 'progress', ...progress });
    };
    const connection = new Connection(this.address, { onProgress, ask: this.options.ask });
    const label = `Connecting to ${this.address.destination}`;
    this.change({ status: 'connecting', progress: { label } });
    connection.opened.then(
      ({ home }) => isCurrent() && this.change({ status: 'connected', homeFolder: home }),
      () => undefined,
    );
    void connection.closed.then((failure) => {
      if (isCurrent()) {
        this.link = null;
        this.change(
          failure.kind === 'cancelled' ? { status: 'idle' } : { status: 'failed', failure },
        );
      }
      for (const job of jobs) void job.cut(failure);
    });
    return { connection, jobs };
  }

  /** A connection that is half made goes on, since a build is stopped and started at each key. */
  private rest(): void {
    const idleMs = this.address.prefix ? IDLE_MS.withPrefix : IDLE_MS.plain;
    this.idleTimer = setTimeout(() => this.disconnect(), idleMs).unref();
  }

  private change(state: ConnectionState): void {
    this.state = state;
    this.options.onState?.(state);
  }
}
