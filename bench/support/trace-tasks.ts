/** The work that traces.bench.ts times, one task a process. */
import { analyse } from '#core/analysis/analyse.ts';
import { compareTraces } from '#core/studies/compare/traces.ts';
import { indexTrace } from '#core/timeline/index.ts';
import { syntheticTrace } from '#core/trace/testing/make-trace.ts';
import { readTraceFile, writeTraceFile } from '#system/trace-files.ts';

const [task, path, count, format, hostCalls] = process.argv.slice(2);

/** All that the app needs before it can draw. */
async function open() {
  const trace = await readTraceFile(path);
  return { trace, index: indexTrace(trace) };
}

async function stages() {
  const figures: Record<string, number> = {};
  const timed = async <T>(stage: string, work: () => T) => {
    const began = performance.now();
    const result = await work();
    figures[stage] = (performance.now() - began) / 1000;
    return result;
  };
  const held = async () => {
    // Array buffers are freed a moment after the collection that finds them dead.
    for (let pass = 0; pass < 3; pass++)
      await new Promise((resolve) => setTimeout(resolve, 50, globalThis.gc()));
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return heapUsed + arrayBuffers;
  };
  const before = await held();
  const opened = await timed('open', open);
  const analysis = await timed('analyse', () => analyse(opened.trace));
  figures.heldBytes = (await held()) - before;
  await timed('compare', () =>
    compareTraces(['a', 'b'].map((name) => ({ name, trace: opened.trace, analysis }))),
  );
  await timed('export', () => writeTraceFile('/dev/null', opened.trace));
  console.log(JSON.stringify({ ...figures, kept: Boolean(opened.index && analysis) }));
}

function generate() {
  return writeTraceFile(
    path,
    syntheticTrace(Number(count), { withHostCalls: hostCalls === 'true' }),
    format,
  );
}

const TASKS = { generate, open, stages };
await TASKS[task]();
