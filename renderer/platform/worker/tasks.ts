/** A worker's tasks. A worker does one and is then ended, which is also how a task is cancelled. */
import { analyse } from '#core/analysis/analyse.ts';
import type { Analysis } from '#core/analysis/model.ts';
import type { RequestOf } from '#core/protocol/app/service.ts';
import { toFailure } from '#core/base/errors.ts';
import { EXPORT_FORMATS, type ExportFormatName } from '#core/formats/export.ts';
import { readTrace } from '#core/formats/read.ts';
import type { JobEvent, JobName, JobResult } from '#core/protocol/jobs/index.ts';
import type { Outcome } from '#core/protocol/jobs/job.ts';
import { formatBytes } from '#core/base/units.ts';
import { indexTrace, type TimelineIndex } from '#core/timeline/index.ts';
import { TraceCollector } from '#core/capture/collector.ts';
import type { Trace } from '#core/trace/model.ts';
import { connectionOver } from '../connection.ts';
import { followJob } from '../job-stream.ts';
import { release } from '../memory.ts';
import { Pacer } from './pacer.ts';

export type Update<Name extends JobName = JobName> =
  | Exclude<JobEvent<Name>, { kind: 'capture' }>
  | { kind: 'indexed'; number: number; trace: Trace; index: TimelineIndex }
  | { kind: 'analysed'; number: number; analysis: Analysis };

export interface TaskContext {
  main: MessagePort;
  report: (update: Update) => void;
}

function reportTrace({ report }: TaskContext, number: number, trace: Trace): void {
  report({ kind: 'indexed', number, trace, index: indexTrace(trace) });
  release(trace);
}

/** The trace goes ahead of its analysis, which it does not need in order to be drawn. */
function reportWhole(context: TaskContext, number: number, trace: Trace): void {
  context.report({ kind: 'progress', label: 'Analysing' });
  reportTrace(context, number, trace);
  context.report({ kind: 'analysed', number, analysis: analyse(trace) });
}

async function capture(
  context: TaskContext,
  source: RequestOf<'job'> | RequestOf<'replayJob'>,
): Promise<Outcome<JobResult<JobName>>> {
  const { stream } = connectionOver(context.main);
  const collectors = new Map<number, TraceCollector>();
  const changed = new Map<number, TraceCollector>();
  const snapshots = new Pacer(() => {
    changed.forEach((collector, number) => reportTrace(context, number, collector.snapshot()));
    changed.clear();
  });

  const messages = 'name' in source ? stream('job', source) : stream('replayJob', source);
  const outcome = await followJob<JobName>(messages, (message) => {
    if (message.kind !== 'capture') return context.report(message);
    const collector = collectors.get(message.trace) ?? new TraceCollector();
    collectors.set(message.trace, collector);
    collector.add(message.event);
    if (message.event.kind === 'describe') return;
    changed.set(message.trace, collector);
    snapshots.request();
  });
  snapshots.cancel();
  collectors.forEach((collector, number) => reportWhole(context, number, collector.finish()));
  return outcome;
}

async function read(context: TaskContext, path: string): Promise<Outcome<null>> {
  async function* chunks(): AsyncGenerator<Uint8Array> {
    const { stream } = connectionOver(context.main);
    let done = 0;
    for await (const { bytes, fileSize } of stream('readFile', { path })) {
      yield bytes;
      done += bytes.length;
      context.report({ kind: 'progress', label: 'Reading', done, total: fileSize });
    }
  }
  const trace = await readTrace(chunks(), { onPartial: (part) => reportTrace(context, 0, part) });
  reportWhole(context, 0, trace);
  return { ok: true, result: null };
}

async function write(
  context: TaskContext,
  trace: Trace,
  format: ExportFormatName,
  path: string,
): Promise<Outcome<null>> {
  const { api } = connectionOver(context.main);
  const writer = await api.beginWrite({ path });
  const texts = EXPORT_FORMATS[format].write(trace)[Symbol.iterator]();
  const encoded = new ReadableStream<Uint8Array<ArrayBuffer>>({
    pull(controller) {
      const next = texts.next();
      if (next.done) controller.close();
      else controller.enqueue(new TextEncoder().encode(next.value));
    },
  });
  const pieces = /\.gz$/i.test(path) ? encoded.pipeThrough(new CompressionStream('gzip')) : encoded;
  let written = 0;
  const progress = new Pacer(() =>
    context.report({ kind: 'progress', label: `${formatBytes(written)} written` }),
  );
  await pieces.pipeTo(
    new WritableStream({
      async write(contents: Uint8Array<ArrayBuffer>) {
        await api.write({ writer, contents });
        written += contents.length;
        progress.request();
      },
    }),
  );
  await api.endWrite({ writer });
  return { ok: true, result: null };
}

const TASKS = { capture, read, write };
export type Tasks = typeof TASKS;

export interface TaskOrder {
  task: keyof Tasks;
  args: unknown[];
  main: MessagePort;
}
/** They share one channel, so that the outcome never overtakes an update. */
export type TaskMessage = { update: Update } | { outcome: Outcome<unknown> };

const send = (message: TaskMessage): void => postMessage(message);

onmessage = ({ data: { task, args, main } }: MessageEvent<TaskOrder>) => {
  const run = TASKS[task] as (
    context: TaskContext,
    ...args: unknown[]
  ) => Promise<Outcome<unknown>>;
  run({ main, report: (update) => send({ update }) }, ...args).then(
    (outcome) => send({ outcome }),
    (error: unknown) => send({ outcome: { ok: false, failure: toFailure(error) } }),
  );
};
