import { createReadStream } from 'node:fs';
import { mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { toFailure } from '#core/base/errors.ts';
import type { JobName, JobResult } from '#core/protocol/jobs/index.ts';
import type { Outcome, RunningJob } from '#core/protocol/jobs/job.ts';
import { fileError } from '#system/file-errors.ts';
import { startBesideDevice } from '../machine.ts';
import { PIECE_BYTES, type JobNews, type Order, type ToAgent } from '../ssh/messages.ts';
import type { Arrival, FileStore } from './file-store.ts';

type Ending = Outcome<JobResult<JobName>>;

/** One order from the user's computer: it takes in the files, runs the job and sends back its outputs. */
export class AgentJob {
  readonly ended: Promise<void>;
  private end!: (outcome: Ending | Promise<Ending>) => void;
  private hasEnded = false;
  private arrivals = new Map<string, Arrival>();
  private running: RunningJob<JobResult<JobName>> | undefined;

  constructor(
    private readonly order: Order,
    private readonly store: FileStore,
    private readonly send: (news: JobNews) => Promise<void>,
  ) {
    this.ended = new Promise<Ending>((resolve) => (this.end = resolve)).then((outcome) =>
      this.conclude(outcome),
    );
  }

  /** Settles when the next message may be read. */
  async hear(message: ToAgent): Promise<void> {
    if (message.kind === 'stop') return this.stop();
    if (this.hasEnded) return;
    try {
      if (message.kind === 'piece')
        return await this.arrivals.get(message.hash)?.add(message.bytes);
      if (message.kind === 'order') {
        this.arrivals = await this.store.lacking(this.order.files.map(({ hash }) => hash));
        if (this.arrivals.size > 0)
          return void this.send({ kind: 'lacks', hashes: [...this.arrivals.keys()] });
      }
      await this.begin();
    } catch (error) {
      const place = `${(error as { path?: string }).path ?? this.store.cache} on ${this.order.options.host}`;
      this.end({ ok: false, failure: toFailure(fileError(error, 'write', place)) });
    }
  }

  stop(): void {
    if (this.running) this.running.stop();
    else this.end({ ok: false, failure: { kind: 'cancelled', message: 'Stopped.' } });
  }

  private async begin(): Promise<void> {
    const { name, request, options, files, folders, takenNames } = this.order;
    for (const [hash, arrival] of this.arrivals)
      await arrival.finish(files.find((file) => file.hash === hash)?.path ?? hash);
    await this.store.link(files);
    for (const folder of folders) await mkdir(folder, { recursive: true, mode: 0o700 });
    for (const path of takenNames) await writeFile(path, '');
    if (options.folder) await this.store.touchTreeOf(options.folder);
    if (this.hasEnded) return;
    // The job is never made to wait for the link, which would change what it measures.
    const onEvent = (event: Extract<JobNews, { kind: 'event' }>['event']): void =>
      void this.send({ kind: 'event', event });
    this.running = startBesideDevice(name, request, onEvent, options);
    this.end(this.running.outcome);
  }

  private async conclude(outcome: Ending): Promise<void> {
    this.hasEnded = true;
    const { outputs } = this.order;
    let ending = outcome;
    try {
      await this.returnOutputs();
    } catch (error) {
      ending = { ok: false, failure: toFailure(fileError(error, 'read', outputs)) };
    }
    await Promise.allSettled([
      rm(outputs, { recursive: true, force: true }),
      ...[...this.arrivals.values()].map((arrival) => arrival.discard()),
    ]);
    void this.send({ kind: 'outcome', outcome: ending });
  }

  private async returnOutputs(): Promise<void> {
    const { outputs, takenNames } = this.order;
    const taken = new Set(takenNames);
    const made = new Map<string, number>();
    for (const name of await readdir(outputs, { recursive: true }).catch(() => [])) {
      const path = join(outputs, name);
      const file = await stat(path);
      if (file.isFile() && !(taken.has(path) && file.size === 0)) made.set(path, file.size);
    }
    const totalBytes = [...made.values()].reduce((sum, bytes) => sum + bytes, 0);
    void this.send({ kind: 'returning', totalBytes });
    for (const path of made.keys()) {
      for await (const bytes of createReadStream(path, { highWaterMark: PIECE_BYTES }))
        await this.send({ kind: 'piece', path, bytes: bytes as Buffer, isLast: false });
      await this.send({ kind: 'piece', path, bytes: new Uint8Array(), isLast: true });
    }
  }
}
