import { dirname, relative, resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { toFailure } from '#core/base/errors.ts';
import { ROUTES, type Route } from '#core/protocol/jobs/record.ts';
import { countOf } from '#core/base/units.ts';
import { TraceCollector } from '#core/capture/collector.ts';
import type { CaptureEvent } from '#core/capture/events.ts';
import { checkWritable } from '#system/files.ts';
import { writeTraceFile } from '#system/trace-files.ts';
import { printReport } from '../report/print.ts';
import { EXIT_STATUS, reportFailure } from '../support/failure.ts';
import { jsonOption, timeoutOption } from '../support/options.ts';
import { printable } from '../support/print.ts';
import { runJob } from '../support/run-job.ts';

interface RecordOptions {
  output: string;
  capture?: string;
  route?: Route;
  timeout?: number;
  json?: boolean;
}

const HELP = `
The program keeps the terminal, and its exit status is passed on. clscope writes only to stderr.
With --json, stdout holds the trace's report instead: the program's output goes to stderr,
and it gets no input.

Examples:
  clscope record -o app.json -- ./app --size 1024
  clscope record -o app.json --capture blur -- python3 app.py`;

function say(text: string): void {
  process.stderr.write(`clscope: ${printable(text)}\n`);
}

/** A program that outgrows a trace keeps running, and its beginning is kept. */
function addUntilFull(collector: TraceCollector): (event: CaptureEvent) => void {
  let isFull = false;
  return (event) => {
    try {
      if (!isFull) collector.add(event);
    } catch (error) {
      isFull = true;
      const message = `The recording stopped early. ${toFailure(error).message}`;
      collector.add({ kind: 'describe', warnings: [{ code: 'recording-stopped', message }] });
    }
  };
}

async function record(program: string, args: string[], options: RecordOptions): Promise<void> {
  const { output, capture: kernel, route, json } = options;
  await checkWritable(output);
  const collector = new TraceCollector();
  const add = addUntilFull(collector);
  const capture = kernel === undefined ? undefined : { kernel, folder: dirname(resolve(output)) };
  const { exitStatus, workloadPath } = await runJob(
    'record',
    { program, args, folder: process.cwd(), capture, route },
    {
      json,
      terminal: !json,
      timeoutSeconds: options.timeout,
      onEvent: (event) => event.kind === 'capture' && add(event.event),
    },
  );

  const trace = collector.finish();
  for (const { message } of trace.warnings) say(message);
  let isSaved = !capture || workloadPath !== null;
  try {
    await writeTraceFile(output, trace);
    say(`Recorded ${countOf(trace.commands.count, 'command')} in ${output}.`);
  } catch (error) {
    reportFailure(toFailure(error));
    isSaved = false;
  }
  if (workloadPath) say(`Saved the first launch of ${kernel} as ${relative('', workloadPath)}.`);
  if (json) printReport(trace, { json, extra: { exitStatus, workloadPath } });
  process.exitCode = exitStatus === 0 && !isSaved ? EXIT_STATUS.failed : exitStatus;
}

export function addRecordCommand(program: Command): void {
  program
    .command('record')
    .description('record an OpenCL program, unchanged')
    .usage('-o <trace> [options] -- <program> [args...]')
    .argument('<program>', 'the program to run')
    .argument('[args...]', 'its arguments')
    .requiredOption('-o, --output <trace>', 'the trace to write; gzipped if it ends in .gz')
    .option('--capture <kernel>', 'save its first launch as a workload, beside the trace')
    .addOption(
      new Option(
        '--route <route>',
        'record as a layer, or in the loader’s place (default: a layer where the loader has them)',
      ).choices(ROUTES),
    )
    .addOption(timeoutOption())
    .addOption(jsonOption())
    .passThroughOptions()
    .addHelpText('after', HELP)
    .action(record);
}
