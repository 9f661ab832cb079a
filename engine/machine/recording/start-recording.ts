import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { ClscopeError, toFailure } from '#core/base/errors.ts';
import type { RecordRequest, RecordResult } from '#core/protocol/jobs/record.ts';
import { Batches } from '#core/capture/recorder/batches.ts';
import { launchNotSaved } from '#core/capture/recorder/notices.ts';
import type { CaptureEvent } from '#core/capture/events.ts';
import type { EventHandler, JobOptions, JobStarter } from '../job-starter.ts';
import { fileError } from '#system/file-errors.ts';
import { prepareInjection } from './environment.ts';
import { explainEnding } from './explain.ts';
import { checkFolder, RecordedProgram, type OutputListener } from './program.ts';
import { saveLaunch } from './save-launch.ts';
import { SpoolReader } from './spool.ts';

const POLL_MS = 50;
/**
 * In a terminal nobody watches the timeline fill, so this many segments (some 300,000 commands)
 * wait until the program has ended, and decoding them takes no processor time from it.
 */
const UNWATCHED_SEGMENTS = 32;
const REMOVAL = { recursive: true, force: true, maxRetries: 3 };

class Recording {
  private readonly request: RecordRequest;
  private readonly onEvent: EventHandler<'record'>;
  private readonly options: JobOptions;
  private readonly batches = new Batches();
  private program: RecordedProgram | null = null;
  private wasStopped = false;

  constructor(request: RecordRequest, onEvent: EventHandler<'record'>, options: JobOptions) {
    this.request = request;
    this.onEvent = onEvent;
    this.options = options;
  }

  stop(): void {
    this.wasStopped = true;
    this.program?.stop();
  }

  async run(): Promise<RecordResult> {
    if (process.platform !== 'linux')
      throw new ClscopeError({ kind: 'unsupported', message: 'Recording works only on Linux.' });
    await checkFolder(this.request.folder);
    const spool = await mkdtemp(join(tmpdir(), 'clscope-record-')).catch((error: unknown) => {
      throw fileError(error, 'write', tmpdir());
    });
    try {
      return await this.recordInto(spool);
    } finally {
      // Without its folder the recorder stops, so a fault of ours leaves the program running.
      await rm(spool, REMOVAL);
      await this.program?.ended;
    }
  }

  private async recordInto(spool: string): Promise<RecordResult> {
    const { request, options, batches } = this;
    const hostOrigin = process.hrtime.bigint();
    const base = { ...process.env, ...options.env };
    const injection = await prepareInjection(request, base, spool, hostOrigin);
    const meta = {
      title: basename(request.program),
      source: [request.program, ...request.args].join(' '),
      recordedAt: new Date().toISOString(),
    };
    await this.emit({ kind: 'describe', hostOrigin, meta });
    if (this.wasStopped) throw new ClscopeError({ kind: 'cancelled', message: 'Stopped.' });

    const onOutput: OutputListener = (stream, text) =>
      void this.onEvent({ kind: 'output', stream, text });
    const program = await RecordedProgram.start(
      request,
      injection.env,
      options.terminal ? null : onOutput,
    );
    this.program = program;
    if (this.wasStopped) program.stop();
    const reader = new SpoolReader(spool, batches, () => this.deliver());
    await this.follow(program, reader);

    const family = program.family();
    const { processes } = reader;
    const warnings = explainEnding({
      injection,
      ending: await program.ended,
      wasStopped: this.wasStopped,
      counts: batches.counts,
      processCount: processes.length,
      survivors: processes.map(({ pid }) => pid).filter((pid) => family.includes(pid)),
    });
    for (const warning of warnings) batches.warn(warning);
    const workloadPath = await this.saveLaunch(reader, spool);
    await this.deliver();
    return { exitStatus: (await program.ended).exitStatus, workloadPath, route: injection.route };
  }

  private async follow(program: RecordedProgram, reader: SpoolReader): Promise<void> {
    const { terminal, timeoutSeconds = Infinity } = this.options;
    const deadline = performance.now() + timeoutSeconds * 1000;
    const state = { hasEnded: false };
    void program.ended.then(() => (state.hasEnded = true));
    while (!state.hasEnded) {
      if (!this.wasStopped && performance.now() > deadline) this.stop();
      await reader.read(terminal ? UNWATCHED_SEGMENTS : 0);
      await delay(POLL_MS);
    }
    await reader.finish();
  }

  private async saveLaunch({ processes }: SpoolReader, spool: string): Promise<string | null> {
    const { capture } = this.request;
    if (!capture) return null;
    try {
      const decoders = processes.map(({ decoder }) => decoder);
      return await saveLaunch(capture, decoders, spool);
    } catch (error) {
      // The trace is still worth having.
      this.batches.warn(launchNotSaved(toFailure(error).message.replace(/\.$/, '')));
      return null;
    }
  }

  private async deliver(): Promise<void> {
    for (const event of this.batches.take()) await this.emit(event);
  }

  private async emit(event: CaptureEvent): Promise<void> {
    await this.onEvent({ kind: 'capture', trace: 0, event });
  }
}

/**
 * Runs a program under the recorder, from this process, which loads no driver. `stop` and the
 * timeout end the program; the outcome is then still a result, with its exit status.
 */
export const startRecording: JobStarter<'record'> = (request, onEvent, options) => {
  const recording = new Recording(request, onEvent, options);
  return {
    stop: () => recording.stop(),
    outcome: recording.run().then(
      (result) => ({ ok: true, result }),
      (error: unknown) => ({ ok: false, failure: toFailure(error) }),
    ),
  };
};
