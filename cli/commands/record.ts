import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { ClscopeError } from '#core/base/errors.ts';
import { countOf } from '#core/base/units.ts';
import { LONGEST_SECONDS } from '#core/capture/recorder/part.ts';
import { EXPORT_FORMATS } from '#core/formats/export.ts';
import { ROUTES, VARIABLE_NAME, type Route } from '#core/protocol/jobs/record.ts';
import { outputName } from '#core/ranks/output-name.ts';
import { printReport } from '../report/print.ts';
import {
  captureInSecondRun,
  captureOf,
  captureOptions,
  reportCaptures,
  type CaptureOptions,
} from '../support/capture.ts';
import { EXIT_STATUS } from '../support/failure.ts';
import { collectPairs, jsonOption, positiveNumber, timeoutOption } from '../support/options.ts';
import { attemptJob, savedAs, type Ending } from '../support/run-job.ts';
import { say } from '../support/status.ts';

interface RecordOptions extends CaptureOptions {
  output: string;
  route?: Route;
  folder?: string;
  host?: string;
  env?: Record<string, string>;
  stacks: boolean;
  delay?: number;
  duration?: number;
  timeout?: number;
  json?: boolean;
}

const HELP = `
The program keeps the terminal, and its exit status is passed on. clscope writes only to stderr.
With --json, stdout holds the trace's report instead: the program's output goes to stderr,
and it gets no input.

In the trace's name, %r is the rank, %h the host, %p the process, %q{NAME} a variable, and %% is %.

Examples:
  clscope record -o app.json -- ./app --size 1024
  clscope record -o app.json --delay 30 --duration 2 --env OMP_NUM_THREADS=4 -- ./app
  clscope record -o app.json --capture blur -- python3 app.py
  clscope record -o app.json --capture-range iteration:3 -- ./app
  mpirun clscope record -o run.%r.json -- ./solver`;

function seconds(text: string): number {
  if (Number(text) > LONGEST_SECONDS)
    throw new InvalidArgumentError(`Give at most ${LONGEST_SECONDS} seconds.`);
  return positiveNumber(text);
}

function delay(text: string): number {
  return /^0+(\.0*)?$/.test(text) ? 0 : seconds(text);
}

function collectVariables(text: string, before?: Record<string, string>): Record<string, string> {
  const variables = collectPairs(text, before);
  if (Object.keys(variables).every((name) => VARIABLE_NAME.test(name))) return variables;
  throw new InvalidArgumentError('Give it as NAME=VALUE, with no space in the name.');
}

/** A job that fails midway has still recorded something. */
function traceOf({ outcome, traces: [trace] }: Ending<'record'>) {
  return outcome.ok || trace?.commands.count ? trace : null;
}

async function record(program: string, args: string[], options: RecordOptions): Promise<void> {
  // On another machine, '.' is the home folder there.
  const given = options.folder ?? '.';
  const folder = options.host === undefined ? resolve(given) : given;
  const { route, json, env, stacks, timeout: timeoutSeconds } = options;
  const part = { delaySeconds: options.delay, durationSeconds: options.duration };
  const output = outputName(options.output, {
    pid: process.pid,
    host: hostname(),
    env: process.env,
  });
  const capture = await captureOf({ ...options, output });
  const hasSecondRun = options.captureRange !== undefined;
  const request = { program, args, folder, env, stacks, ...part, route };
  const ending = await attemptJob(
    'record',
    { ...request, capture: hasSecondRun ? undefined : capture },
    {
      json,
      terminal: true,
      timeoutSeconds,
      saves: [savedAs(output, traceOf, EXPORT_FORMATS.json.write)],
    },
  );

  const { outcome, isSaved } = ending;
  const trace = traceOf(ending);
  for (const { message } of trace?.warnings ?? []) say(message);
  if (trace && isSaved) say(`Recorded ${countOf(trace.commands.count, 'command')} in ${output}.`);
  if (!outcome.ok) throw new ClscopeError(outcome.failure);
  const { exitStatus } = outcome.result;
  const wasInterrupted = exitStatus === EXIT_STATUS.interrupted && timeoutSeconds === undefined;
  const captured =
    hasSecondRun && capture && trace && !wasInterrupted
      ? await captureInSecondRun(request, trace, capture, options)
      : outcome.result.captured;
  const saved = reportCaptures(captured);
  if (json && trace) printReport(trace, { json, extra: { exitStatus, ...saved } });
  if (exitStatus !== 0) process.exitCode = exitStatus;
  else if (!isSaved || captured?.failures.length) process.exitCode = EXIT_STATUS.failed;
}

export function addRecordCommand(program: Command): void {
  const command = program
    .command('record')
    .description('record an OpenCL or CUDA program, unchanged')
    .usage('-o <trace> [options] -- <program> [args...]')
    .argument('<program>', 'the program to run')
    .argument('[args...]', 'its arguments')
    .requiredOption('-o, --output <trace>', 'the trace to write; gzipped if it ends in .gz')
    .option(
      '--env <name=value>',
      'set a variable for the program; may be given several times',
      collectVariables,
    )
    .option('--delay <seconds>', 'begin to record so long after the program’s start', delay)
    .option('--duration <seconds>', 'record for so long; the program then runs on', seconds)
    .option('--no-stacks', 'take no call stacks, which costs the program a little less')
    .addOption(
      new Option(
        '--route <route>',
        'record as a layer, or in the loader’s place (default: a layer where the loader has them)',
      ).choices(ROUTES),
    )
    .option(
      '--folder <path>',
      'where it runs (default: here, or with --host the home folder there)',
    )
    .addOption(timeoutOption())
    .addOption(jsonOption())
    .passThroughOptions()
    .addHelpText('after', HELP)
    .action(record);
  for (const option of captureOptions()) command.addOption(option);
}
