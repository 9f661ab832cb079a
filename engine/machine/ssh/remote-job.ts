import { createReadStream } from 'node:fs';
import { toFailure, type Failure } from '#core/base/errors.ts';
import { formatBytes } from '#core/base/units.ts';
import {
  contractOf,
  type JobEvent,
  type JobName,
  type JobRequest,
  type JobResult,
} from '#core/protocol/jobs/index.ts';
import type { CommonEvent, Outcome } from '#core/protocol/jobs/job.ts';
import { fileError } from '#system/file-errors.ts';
import type { EventHandler, JobOptions } from '../job-starter.ts';
import { STOPPED, type Connection } from './connection.ts';
import { PIECE_BYTES, type JobNews } from './messages.ts';
import { findInputs, packParcel, type Parcel } from './parcel.ts';
import { ReturnedFiles } from './returned-files.ts';

/** After a second Stop, what the link has not brought by then is given up. */
const IMPATIENCE_MS = 5000;

let lastJob = 0;

/** One job on the other machine, from the sending of its files to the return of its outputs. */
export class RemoteJob<Name extends JobName> {
  readonly outcome: Promise<Outcome<JobResult<Name>>>;
  private readonly job = ++lastJob;
  private settle!: (outcome: Outcome<JobResult<Name>>) => void;
  private isSettled = false;
  private isOrdered = false;
  private wasStopped = false;
  private returned: ReturnedFiles | undefined;
  private returning = { label: '', done: 0, total: 0 };
  /** The trace that has begun, and lacks its end if the connection is cut. */
  private openTrace: number | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly host: string,
    private readonly name: Name,
    request: JobRequest<Name>,
    private readonly onEvent: EventHandler<Name>,
    options: JobOptions,
  ) {
    this.outcome = new Promise<Outcome<JobResult<Name>>>((resolve) => {
      this.settle = (outcome) => {
        this.isSettled = true;
        connection.listeners.delete(this.job);
        resolve(outcome);
      };
    }).finally(() => this.returned?.clearUp());
    this.order(request, options).catch(this.fail);
  }

  stop(): void {
    if (!this.isOrdered) return this.settle({ ok: false, failure: STOPPED });
    void this.connection.send({ kind: 'stop', job: this.job });
    if (this.wasStopped) setTimeout(() => void this.cut(STOPPED), IMPATIENCE_MS).unref();
    this.wasStopped = true;
  }

  /** For when no more will come of it. */
  async cut(failure: Failure): Promise<void> {
    const { openTrace: trace, host } = this;
    if (trace !== undefined && !this.isSettled) {
      const message = `The connection to ${host} ended before the run did, so this is only the part that had arrived.`;
      const warnings = [{ code: 'recording-stopped', message }];
      await this.tell({ kind: 'capture', trace, event: { kind: 'describe', warnings } });
    }
    this.settle({ ok: false, failure: this.wasStopped ? STOPPED : failure });
  }

  /** For a fault on this side. */
  private readonly fail = (error: unknown): void => {
    if (this.isOrdered) void this.connection.send({ kind: 'stop', job: this.job });
    this.settle({ ok: false, failure: toFailure(error) });
  };

  async tell(event: CommonEvent | JobEvent<JobName>): Promise<void> {
    try {
      if (!this.isSettled) await this.onEvent(event);
    } catch (error) {
      this.fail(error);
    }
  }

  private async order(request: JobRequest<Name>, given: JobOptions): Promise<void> {
    const { connection, name, job, host } = this;
    const [inputs, places] = await Promise.all([findInputs(name, request), connection.opened]);
    const parcel = await packParcel(name, request, { ...given, host }, inputs, places, job);
    if (this.isSettled) return;
    const returned = (this.returned = new ReturnedFiles(parcel));
    connection.listeners.set(job, (news) => this.hear(news, parcel, returned).catch(this.fail));
    this.isOrdered = true;
    await connection.send({ kind: 'order', job, order: parcel.order });
  }

  private async hear(news: JobNews, parcel: Parcel, returned: ReturnedFiles): Promise<void> {
    switch (news.kind) {
      case 'lacks':
        // Not awaited, so that other jobs are heard meanwhile.
        return void this.upload(news.hashes, parcel).catch(this.fail);
      case 'event': {
        const event = parcel.paths.back(news.event);
        if (event.kind === 'capture') this.openTrace = event.trace;
        if (event.kind === 'capture' && event.event.kind === 'describe')
          for (const device of event.event.devices ?? []) device.host = this.host;
        return this.tell(event);
      }
      case 'returning': {
        const label = `Fetching ${formatBytes(news.totalBytes)} from ${this.host}`;
        this.returning = { label, done: 0, total: news.totalBytes };
        this.openTrace = undefined;
        return;
      }
      case 'piece':
        this.returning.done += news.bytes.length;
        await this.tell({ kind: 'progress', ...this.returning });
        return returned.take(news);
      case 'outcome':
        return this.conclude(parcel.paths.back(news.outcome) as Outcome<JobResult<Name>>, returned);
    }
  }

  private conclude(outcome: Outcome<JobResult<Name>>, { saved, failures }: ReturnedFiles): void {
    const made = outcome.ok ? (contractOf(this.name).made?.(outcome.result) ?? []) : [];
    // The app lets its window open what a job has made, so the other machine's word is not enough.
    const missing = made.find((path) => !saved.includes(path));
    if (failures.length === 0 && missing === undefined) return this.settle(outcome);
    const all = [...(outcome.ok ? [] : [outcome.failure]), ...failures];
    const message = all.map((failure) => failure.message).join('\n');
    const failure = all.at(0) ?? ({ kind: 'machine' } as const);
    this.settle({
      ok: false,
      failure: { ...failure, message: message || `${missing} did not come back.` },
    });
  }

  private async upload(hashes: string[], { contents }: Parcel): Promise<void> {
    const { connection, job } = this;
    const files = hashes.flatMap((hash) => contents.get(hash) ?? []);
    const total = files.reduce((sum, { bytes }) => sum + bytes, 0);
    const label = `Sending ${formatBytes(total)} to ${this.host}`;
    let done = 0;
    for (const { path, hash, text } of files) {
      const pieces: AsyncIterable<Buffer> | Buffer[] =
        text === undefined
          ? createReadStream(path, { highWaterMark: PIECE_BYTES })
          : [Buffer.from(text)];
      try {
        for await (const bytes of pieces) {
          if (this.isSettled || this.wasStopped) return;
          await this.tell({ kind: 'progress', label, done, total });
          await connection.send({ kind: 'piece', job, hash, bytes });
          done += bytes.length;
        }
      } catch (error) {
        throw fileError(error, 'read', path);
      }
    }
    await connection.send({ kind: 'sent', job });
  }
}
