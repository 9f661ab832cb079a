/** All that is done off the window's thread. A task takes one input, and returns or throws. */
import { analyse } from '#core/analysis/analyse.ts';
import type { Analysis, NameStatistics } from '#core/analysis/model.ts';
import type { Iterations } from '#core/analysis/phases/iterations.ts';
import { narrowTo } from '#core/analysis/phases/narrow.ts';
import type { ChosenRange } from '#core/analysis/phases/resolve-range.ts';
import { whatIf, type WhatIf } from '#core/analysis/replay/gains.ts';
import type { SplitName } from '#core/analysis/splits.ts';
import { statisticsByName, type Statistics } from '#core/analysis/statistics.ts';
import { ClscopeError } from '#core/base/errors.ts';
import { formatBytes } from '#core/base/units.ts';
import { JobTraces } from '#core/capture/collector.ts';
import { EXPORT_FORMATS, type ExportFormatName } from '#core/formats/export.ts';
import type { JobMessage, RequestOf } from '#core/protocol/app/service.ts';
import type { JobEvent, JobName, JobResult } from '#core/protocol/jobs/index.ts';
import { holdsAllOfItsFile, readSaved, resultToText, type Saved } from '#core/protocol/results.ts';
import { indexTransfers } from '#core/studies/bandwidth/transfers.ts';
import { studyGroups, type GroupStudy } from '#core/studies/work-groups/study.ts';
import { distributionOf, type Distribution } from '#core/timeline/distribution.ts';
import { indexTrace, type TimelineIndex } from '#core/timeline/index.ts';
import { searchTrace, type SearchResult } from '#core/timeline/search.ts';
import { highlightOf, type Highlight } from '#core/timeline/subset.ts';
import type { Trace, WorkGroupTimes } from '#core/trace/model.ts';
import type { GraphOptions, WorkloadGraph } from '#core/workload/file/graph.ts';
import type { WorkloadFile } from '#core/workload/file/parse.ts';
import type { Connection } from '../connection.ts';
import { followJob } from '../job-stream.ts';
import { release } from '../memory.ts';
import { Pacer } from './pacer.ts';
import { readRanks } from './read-ranks.ts';

/** A trace with all that the views need of it. The three parts always belong together. */
export interface AnalysedTrace {
  trace: Trace;
  index: TimelineIndex;
  /** Null while the trace is still growing. */
  analysis: Analysis | null;
}

/** A trace is `indexed` again and again as it grows, and `analysed` once it is whole. */
export type Update<Name extends JobName = JobName> =
  | Exclude<JobEvent<Name>, { kind: 'capture' }>
  | { kind: 'indexed'; number: number; trace: Trace; index: TimelineIndex }
  | { kind: 'analysed'; number: number; analysis: Analysis };

export interface TaskContext extends Connection {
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

async function follow(
  messages: AsyncIterable<JobMessage[]>,
  context: TaskContext,
): Promise<JobResult<JobName>> {
  const traces = new JobTraces();
  const changed = new Set<number>();
  const snapshots = new Pacer(() => {
    for (const number of changed) {
      const trace = traces.snapshot(number);
      if (trace) reportTrace(context, number, trace);
    }
    changed.clear();
  });
  const outcome = await followJob<JobName>(messages, (message) => {
    if (message.kind !== 'capture') return context.report(message);
    traces.add(message);
    if (message.event.kind === 'describe') return;
    changed.add(message.trace);
    snapshots.request();
  });
  snapshots.cancel();
  traces.finish().forEach((trace, number) => trace && reportWhole(context, number, trace));
  if (!outcome.ok) throw new ClscopeError(outcome.failure);
  return outcome.result;
}

async function* chunksOf(
  path: string,
  context: TaskContext,
  label = 'Reading',
): AsyncGenerator<Uint8Array> {
  let done = 0;
  for await (const { bytes, fileSize } of context.stream('readFile', { path })) {
    yield bytes;
    done += bytes.length;
    context.report({ kind: 'progress', label, done, total: fileSize });
  }
}

/** Reports and returns what the job that made it did. */
function replaySaved(saved: Saved, context: TaskContext): JobResult<JobName> | null {
  if (saved.kind === 'trace') {
    reportWhole(context, 0, saved.trace);
    return null;
  }
  if (saved.kind === 'bandwidth') return saved.sweep;
  if (saved.provenance) context.report({ kind: 'measuring', provenance: saved.provenance });
  if (saved.kind === 'tune') return saved.tuning;
  if (saved.kind === 'explain') return saved.explanation;
  const { title, comparison, hostCode, traces } = saved;
  traces.forEach((trace, number) => trace && reportWhole(context, number, trace));
  return { title, comparison, hostCode };
}

/** Of a file that holds another kind than was expected, it tells only that kind. */
async function read(
  { path, holds }: { path: string; holds: Saved['kind'] },
  context: TaskContext,
): Promise<{ holds: Saved['kind']; isAll: boolean; result: unknown }> {
  const onPartial = (part: Trace): void => reportTrace(context, 0, part);
  const saved = await readSaved(chunksOf(path, context), { onPartial });
  const result = saved.kind === holds ? replaySaved(saved, context) : null;
  return { holds: saved.kind, isAll: holdsAllOfItsFile(saved), result };
}

async function merge({ paths }: { paths: string[] }, context: TaskContext): Promise<null> {
  const trace = await readRanks(paths, (path, place) =>
    chunksOf(path, context, `Reading ${place + 1} of ${paths.length}`),
  );
  reportWhole(context, 0, trace);
  return null;
}

async function write(
  { saved, path, format = 'json' }: { saved: Saved; path: string; format?: ExportFormatName },
  { api, report }: TaskContext,
): Promise<null> {
  const writer = await api.beginWrite({ path });
  const text =
    saved.kind === 'trace' ? EXPORT_FORMATS[format].write(saved.trace) : resultToText(saved);
  const texts = text[Symbol.iterator]();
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
    report({ kind: 'progress', label: `${formatBytes(written)} written` }),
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
  return null;
}

function narrow(input: {
  trace: Trace;
  text: string;
  iterations: Iterations | null;
}): AnalysedTrace & { range: ChosenRange } {
  const { trace, range, iterations } = narrowTo(input.trace, input.text, input.iterations);
  release(trace);
  return { trace, range, index: indexTrace(trace), analysis: analyse(trace, { iterations }) };
}

type HighlightArguments =
  Parameters<typeof highlightOf> extends [unknown, ...infer Rest] ? Rest : never;

export const TASKS = {
  job: (job: RequestOf<'job'>, context: TaskContext): Promise<JobResult<JobName>> =>
    follow(context.stream('job', job), context),
  replay: (kept: RequestOf<'replayJob'>, context: TaskContext): Promise<JobResult<JobName>> =>
    follow(context.stream('replayJob', kept), context),
  read,
  merge,
  write,
  narrow,
  statistics: ({ trace, by }: { trace: Trace; by: SplitName }): Statistics =>
    statisticsByName(trace, by),
  whatIf: ({ trace, kernel, factor }: { trace: Trace; kernel: string; factor: number }): WhatIf =>
    whatIf(trace, kernel, factor),
  transfers: indexTransfers,
  groups: (times: WorkGroupTimes): GroupStudy => studyGroups(times),
  graph: async ({
    workload,
    ...options
  }: GraphOptions & { workload: WorkloadFile }): Promise<WorkloadGraph> =>
    (await import('#core/workload/file/graph.ts')).workloadGraph(workload, options),
  search: ({ trace, query }: { trace: Trace; query: string }): SearchResult =>
    searchTrace(trace, query),
  distribution: ({
    trace,
    entry,
  }: {
    trace: Trace;
    entry: Pick<NameStatistics, 'name' | 'type' | 'split'>;
  }): Distribution => distributionOf(trace, entry.name, entry.type, entry.split),
  highlight: ({ trace, given }: { trace: Trace; given: HighlightArguments }): Highlight =>
    highlightOf(trace, ...given),
};

export type TaskName = keyof typeof TASKS;
export type InputOf<Task extends TaskName> = Parameters<(typeof TASKS)[Task]>[0];
export type AnswerOf<Task extends TaskName> = Awaited<ReturnType<(typeof TASKS)[Task]>>;
