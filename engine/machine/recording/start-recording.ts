import { basename } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { ClscopeError, inputError, toFailure } from '#core/base/errors.ts';
import type { RecordRequest, RecordResult } from '#core/protocol/jobs/record.ts';
import { Batches } from '#core/capture/recorder/batches.ts';
import type { CaptureResult } from '#core/workload/recorded/request.ts';
import { recordedPart } from '#core/capture/recorder/part.ts';
import type { CaptureEvent } from '#core/capture/events.ts';
import type { EventHandler, JobOptions, JobStarter } from '../job-starter.ts';
import { errorCode } from '#system/file-errors.ts';
import { saveCaptures } from './capture/save.ts';
import { prepareInjection, withOrigin, type Injection } from './environment.ts';
import { explainEnding } from './explain.ts';
import { withFolders, type Folders } from './folders.ts';
import { checkFolder, RecordedProgram, type OutputListener } from './program.ts';
import { SpoolReader } from './spool.ts';
import { nameStacks } from './symbols.ts';

/** On a busy core, each look takes its time from the program. */
const POLL_MS = { watched: 50, unwatched: 500 };
/**
 * In a terminal nobody watches the timeline fill, so this many segments (some 300,000 commands)
 * wait until the program has ended, and decoding them takes no processor time from it.
 */
const UNWATCHED_SEGMENTS = 32;

interface Recorded {
  injection: Injection;
  program: RecordedProgram;
  /** The processes that called OpenCL or CUDA. */
  pids: number[];
  ranCuda: boolean;
  /** How long it ran. */
  endNs: number;
  captured: CaptureResult | undefined;
}

class Recording {
  private readonly request: RecordRequest;
  private readonly onEvent: EventHandler<'record'>;
  private readonly options: JobOptions;
  private readonly batches: Batches;
  private program: RecordedProgram | null = null;
  private deadline = Infinity;
  private wasStopped = false;
  private wasCutShort = false;

  constructor(request: RecordRequest, onEvent: EventHandler<'record'>, options: JobOptions) {
    this.request = request;
    this.onEvent = onEvent;
    this.options = options;
    this.batches = new Batches(recordedPart(request).from);
  }

  stop(): void {
    // A stop while the records are being read takes nothing from the trace.
    this.wasStopped ||= this.program?.endedAt === undefined;
    this.program?.stop();
  }

  async run(): Promise<RecordResult> {
    if (process.platform !== 'linux')
      throw new ClscopeError({ kind: 'unsupported', message: 'Recording works only on Linux.' });
    const { capture, delaySeconds, durationSeconds } = this.request;
    if (capture && (delaySeconds || durationSeconds)) {
      throw inputError(
        'A capture counts launches from the program’s start, so it needs the whole run recorded.',
        'Leave out the delay and the duration.',
      );
    }
    await checkFolder(this.request.folder);
    // Without its folder the recorder stops, so whatever ends the recording leaves the program running.
    const { injection, program, pids, ranCuda, endNs, captured } = await withFolders((folders) =>
      this.recordInto(folders),
    ).finally(() => this.awaitEnd());

    const ending = await program.ended;
    const warnings = explainEnding({
      injection,
      ending,
      endNs,
      part: recordedPart(this.request),
      wasStopped: this.wasStopped,
      wasCutShort: this.wasCutShort,
      counts: this.batches.counts,
      processCount: pids.length,
      ranCuda,
      lostCuda: ['launches-lost', 'no-cupti'].some((code) => this.batches.warnedOf.has(code)),
      survivors: program.family().map((pid) => ({ pid, hasLoadedDriver: pids.includes(pid) })),
    });
    for (const warning of warnings) this.batches.warn(warning);
    await this.deliver();
    const workloadPath = captured?.workloads.at(0)?.path ?? null;
    return { exitStatus: ending.exitStatus, workloadPath, captured, route: injection.route };
  }

  private async recordInto(folders: Folders): Promise<Recorded> {
    const { request, options, batches } = this;
    const base = { ...process.env, ...options.env, ...request.env };
    const injection = await prepareInjection(request, base, folders);
    const { from, until } = recordedPart(request);
    const startedAt = new Date();
    const meta = {
      title: basename(request.program),
      command: {
        program: request.program,
        args: request.args,
        folder: request.folder,
        ...(request.env && { env: request.env }),
      },
      source: [request.program, ...request.args].join(' '),
      recordedAt: startedAt.toISOString(),
      ...(from > 0 && { recordedFromNs: from }),
    };
    if (this.wasStopped) throw new ClscopeError({ kind: 'cancelled', message: 'Stopped.' });

    const onOutput: OutputListener = (stream, text) =>
      void this.onEvent({ kind: 'output', stream, text });
    const hostOrigin = process.hrtime.bigint();
    const program = await RecordedProgram.start(
      request,
      withOrigin(injection, hostOrigin),
      options.terminal ? null : onOutput,
    );
    this.program = program;
    if (this.wasStopped) program.stop();
    this.deadline = performance.now() + (options.timeoutSeconds ?? Infinity) * 1000;
    const reader = new SpoolReader(folders.spool, batches, () => this.deliver());
    try {
      await this.emit({ kind: 'describe', hostOrigin, beginsAtOrigin: true, meta });
      await this.awaitEnd(() => reader.read(options.terminal ? UNWATCHED_SEGMENTS : 0));
      await this.emit({ kind: 'describe', hostEnd: program.endedAt });
      await reader.read();
    } catch (error) {
      this.wasCutShort = true;
      const reason =
        errorCode(error) === 'ENOENT'
          ? `Its folder, ${folders.spool}, was deleted.`
          : toFailure(error).message;
      const message = `The recording stopped early, and the program ran on. ${reason}`;
      batches.warn({ code: 'recording-stopped', message });
    }
    // Where the recording was cut short, the program is still running.
    const endNs = Number((program.exitedAt ?? process.hrtime.bigint()) - hostOrigin);
    await reader.finish(new Map(this.wasCutShort ? [] : [[program.pid, endNs]]));
    const stacks = await nameStacks(batches.stacks, {
      folder: request.folder,
      startedAtMs: startedAt.getTime(),
      warn: (warning) => batches.warn(warning),
    });
    const ends = this.wasCutShort ? {} : { programEndNs: endNs };
    const part = until !== undefined && until < endNs && { recordedUntilNs: until };
    await this.emit({ kind: 'describe', stacks, meta: { ...ends, ...part } });
    const pids = reader.processes.flatMap(({ pid, decoder }) =>
      decoder.hasLoadedDriver ? pid : [],
    );
    const decoders = reader.processes.map(({ decoder }) => decoder);
    const captured =
      request.capture && (await saveCaptures(request.capture, decoders, folders.spool));
    const ranCuda = decoders.some(({ hasCudaWork }) => hasCudaWork);
    return { injection, program, pids, ranCuda, endNs, captured };
  }

  private async awaitEnd(meanwhile?: () => Promise<void>): Promise<void> {
    const { program } = this;
    const pollMs = this.options.terminal ? POLL_MS.unwatched : POLL_MS.watched;
    while (program && program.endedAt === undefined) {
      if (!this.wasStopped && performance.now() > this.deadline) this.stop();
      await meanwhile?.();
      const leftMs = this.wasStopped ? pollMs : Math.max(1, this.deadline - performance.now());
      await Promise.race([program.ended, delay(Math.min(pollMs, leftMs), null, { ref: false })]);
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
