import { Option, type Command } from 'commander';
import { EXPORT_FORMATS, type ExportFormatName } from '#core/formats/export.ts';
import { countOf } from '#core/base/units.ts';
import { holdsAllOfItsFile } from '#core/protocol/results.ts';
import { gzippedByName } from '#system/files.ts';
import { writeOutput } from '#system/outputs.ts';
import { readSavedFile, traceIn } from '#system/trace-files.ts';
import { jsonOption } from '../support/options.ts';
import { claimOutputs, withProgress } from '../support/outputs.ts';
import { isStdoutTaken, printable, printJson } from '../support/print.ts';
import { narrowed, rangeOption } from '../support/range.ts';

interface ExportOptions {
  format?: ExportFormatName;
  output: string;
  range?: string;
  json?: boolean;
}

const HELP = `
Examples:
  clscope export run.json --format chrome -o run.chrome.json   for Perfetto
  clscope export run.json --format csv -o run.csv              a command a row
  clscope export CLIntercept.json --format json -o run.json.gz another tool's trace as ours`;

async function exportTrace(path: string, options: ExportOptions): Promise<void> {
  const { output, json, range } = options;
  const format = options.format ?? (/\.csv(\.gz)?$/i.test(output) ? 'csv' : 'json');
  await claimOutputs([output], format === 'json' ? [] : [path]);
  const saved = await readSavedFile(path);
  const { trace } = narrowed(traceIn(saved, path), range);
  const losesNothing = saved.kind === 'trace' && holdsAllOfItsFile(saved) && range === undefined;
  if (!losesNothing || isStdoutTaken()) await claimOutputs([output], [path]);
  const pieces = withProgress(output, EXPORT_FORMATS[format].write(trace));
  await writeOutput(output, gzippedByName(output, pieces));
  const { warnings } = trace;
  if (json) return printJson({ output, format, commandCount: trace.commands.count, warnings });
  // On stderr, so that the output can be /dev/stdout.
  for (const { message } of warnings) console.error(`Warning: ${printable(message)}`);
  console.error(
    `Wrote ${countOf(trace.commands.count, 'command')} to ${printable(output)} as ${EXPORT_FORMATS[format].label}.`,
  );
}

export function addExportCommand(program: Command): void {
  program
    .command('export')
    .description('write a trace in another format')
    .argument('<trace>', 'a clscope trace or Chrome trace JSON, plain or gzipped')
    .addOption(
      new Option(
        '--format <name>',
        'what to write (default: csv for a name in .csv, or else json)',
      ).choices(Object.keys(EXPORT_FORMATS)),
    )
    .requiredOption('-o, --output <file>', 'where to write it: - is stdout, and .gz is gzipped')
    .addOption(rangeOption())
    .addOption(jsonOption())
    .addHelpText('after', HELP)
    .action(exportTrace);
}
