import { resolve } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import { whyPartial } from '#core/analysis/blind-spots.ts';
import { ClscopeError } from '#core/base/errors.ts';
import type { JobEvent } from '#core/protocol/jobs/index.ts';
import type { Trace } from '#core/trace/model.ts';
import { formatFigure, type BufferPreview } from '#core/workload/file/preview.ts';
import { orderingPattern, ORDERINGS } from '#core/workload/ordering/index.ts';
import type { ProgramInfo } from '#core/workload/program/model.ts';
import { formatBytes, formatCount, formatDuration } from '#core/base/units.ts';
import { EXPORT_FORMATS } from '#core/formats/export.ts';
import { ARGUMENT_SYNTAX } from '#core/workload/form/argument-syntax.ts';
import { printReport } from '../report/print.ts';
import {
  collectPairs,
  deviceOption,
  jsonOption,
  positiveInteger,
  timeoutOption,
} from '../support/options.ts';
import { printLine, printTable } from '../support/print.ts';
import { attemptJob, savedAs, wasCutShort, type Ending } from '../support/run-job.ts';
import { note } from '../support/status.ts';
import { addTargetOptions, targetOf, type TargetOptions } from '../support/target.ts';

interface RunOptions extends TargetOptions {
  output?: string;
  dump?: Record<string, string>;
  saveBinary?: string;
  ordering?: string;
  repeat?: number;
  workGroups?: boolean;
  device?: string;
  timeout?: number;
  json?: boolean;
}

const HELP = `
Values for --arg:
${Object.entries(ARGUMENT_SYNTAX)
  .filter(([kind]) => kind !== 'queue')
  .map(([kind, syntax]) => `  ${kind.padEnd(8)} ${syntax}`)
  .join('\n')}

Orderings: ${ORDERINGS.map(orderingPattern).join(', ')},
each with an optional +pinned and +breadth.

Examples:
  clscope run saxpy.cl                                  guess every argument
  clscope run saxpy.cl --global 4M --arg a=2.5 --arg x=4M:iota --dump y=y.bin
  clscope run blur.cl --arg source=@photo.png --local 16x16 --work-groups -o blur.json
  clscope run pipeline.workload.json --ordering queues:3+pinned --set chunks=16 --repeat 5`;

const SHOWN_ELEMENTS = 4;
const SHOWN_OUTPUTS = 64;

/** `only` is the one kernel that a form launched. */
function printKernels(programs: ProgramInfo[], only?: string): void {
  const rows = programs.flatMap(({ kernels, buildNs }) =>
    kernels
      .filter(({ name }) => name === (only ?? name))
      .map(({ name, limits }) => [
        name,
        formatDuration(buildNs),
        formatCount(limits.maxWorkGroupSize),
        formatCount(limits.preferredMultiple),
        formatBytes(limits.localMemoryBytes),
        formatBytes(limits.privateMemoryBytes),
        formatCount(limits.registers),
        formatBytes(limits.spillBytes),
      ]),
  );
  if (rows.length === 0) return;
  const figures = ['Build', 'Largest group', 'Multiple', 'Local', 'Private', 'Registers', 'Spills'];
  printLine();
  printTable(
    [{ title: 'Kernel' }, ...figures.map((title) => ({ title, align: 'right' as const }))],
    rows,
  );
}

function printPreviews(previews: BufferPreview[]): void {
  if (previews.length === 0) return;
  const figures = ['Min', 'Mean', 'Max', 'NaN'].map((title) => ({
    title,
    align: 'right' as const,
  }));
  printLine();
  printTable(
    [{ title: 'Output' }, { title: 'Type' }, ...figures, { title: 'Begins with' }],
    previews
      .slice(0, SHOWN_OUTPUTS)
      .map(({ name, typeName, count, head, summary }) => [
        name,
        `${typeName}[${count}]`,
        summary?.exactMin ?? formatFigure(summary?.min),
        formatFigure(summary?.mean),
        summary?.exactMax ?? formatFigure(summary?.max),
        formatCount(summary?.nanCount),
        head.slice(0, head[0].includes(',') ? 1 : SHOWN_ELEMENTS).join('  '),
      ]),
  );
  if (previews.length > SHOWN_OUTPUTS)
    printLine(`${formatCount(previews.length - SHOWN_OUTPUTS)} more outputs are listed by --json.`);
}

function collectDump(text: string, dumps: Record<string, string> = {}): Record<string, string> {
  const all = collectPairs(text, dumps);
  if (Object.keys(all).length > Object.keys(dumps).length) return all;
  throw new InvalidArgumentError('That buffer has a file already.');
}

/** These two are left as they are, to be refused. */
const fileOf = (path: string): string => (path === '' || path === '-' ? path : resolve(path));

async function run(file: string, options: RunOptions): Promise<void> {
  const { device, ordering, repeat, workGroups, json, output, timeout: timeoutSeconds } = options;
  const target = targetOf(file, options);
  const dumps =
    options.dump &&
    Object.fromEntries(Object.entries(options.dump).map(([name, path]) => [name, fileOf(path)]));
  const binary = options.saveBinary === undefined ? undefined : fileOf(options.saveBinary);

  const programs: ProgramInfo[] = [];
  /** Set once every repeat has run. */
  let previews: BufferPreview[] | undefined;
  function onEvent(event: JobEvent<'run'>): void {
    if (event.kind === 'previews') previews = event.previews;
    if (event.kind === 'built') {
      programs.push(event.program);
      if (event.program.diagnostics.length > 0) note(event.program.log.trimEnd());
    }
    if (event.kind === 'guessed' && event.guesses.length > 0) {
      note(`Guessed: ${event.guesses.map(([field, text]) => `${field}=${text}`).join('  ')}`);
      if (event.doubt) note(event.doubt);
    }
  }
  const request = {
    device,
    target,
    ordering,
    repeat,
    workGroups,
    dumps,
    binary,
    briefPreviews: true,
  };
  // What finished before a crash, a timeout or Ctrl+C is still worth having.
  function traceOf({ outcome, traces: [trace] }: Ending<'run'>): Trace | null {
    if (!trace?.commands.count) return null;
    // A stop between two commands leaves none unfinished.
    const seemsWhole = wasCutShort(outcome) && !previews && whyPartial(trace).length === 0;
    const stopped = { code: 'stopped', message: 'The run did not reach its end.' };
    return seemsWhole ? { ...trace, warnings: [...trace.warnings, stopped] } : trace;
  }
  const saves = [savedAs(output, traceOf, EXPORT_FORMATS.json.write)];
  const ending = await attemptJob('run', request, { json, timeoutSeconds, onEvent, saves });
  const { outcome } = ending;
  const trace = traceOf(ending);
  if (trace) {
    if (outcome.ok) previews = outcome.result.previews;
    printReport(trace, {
      json,
      extra: { outputs: previews ?? [], failure: outcome.ok ? null : outcome.failure },
    });
    if (!json) printKernels(programs, target.form && trace.meta.title);
    if (!json) printPreviews(previews ?? []);
  }
  if (!outcome.ok) throw new ClscopeError(outcome.failure);
}

export function addRunCommand(program: Command): void {
  addTargetOptions(program.command('run').description('profile a kernel or a workload'))
    .option(
      '--ordering <name>',
      'how steps are put on queues (default: the workload’s, or in-order)',
    )
    .option('--repeat <n>', 'how many timed runs follow the warm-up (default: 1)', positiveInteger)
    .option('--work-groups', 'also measure the time of each work-group')
    .option('-o, --output <trace>', 'save the trace as JSON, gzipped if the name ends in .gz')
    .option(
      '--dump <name=file>',
      'save a buffer after one run: as .npy, .csv or .tsv by that name, or else raw',
      collectDump,
    )
    .option('--save-binary <file>', 'save the program as the driver compiled it, to run as a .bin')
    .addOption(deviceOption())
    .addOption(timeoutOption())
    .addOption(jsonOption())
    .addHelpText('after', HELP)
    .action(run);
}
