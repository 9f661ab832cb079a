import { Option, type Command } from 'commander';
import { EXPORT_FORMATS, type ExportFormatName } from '#core/formats/export.ts';
import { countOf } from '#core/base/units.ts';
import { checkWritable } from '#system/files.ts';
import { readTraceFile, writeTraceFile } from '#system/trace-files.ts';
import { jsonOption } from '../support/options.ts';
import { printable, printJson } from '../support/print.ts';

interface ExportOptions {
  format: ExportFormatName;
  output: string;
  json?: boolean;
}

const HELP = `
Examples:
  clscope export run.json --format chrome -o run.chrome.json   for Perfetto
  clscope export run.json --format csv -o run.csv              a command a row
  clscope export CLIntercept.json --format json -o run.json.gz another tool's trace as ours`;

async function exportTrace(path: string, { format, output, json }: ExportOptions): Promise<void> {
  await checkWritable(output);
  const trace = await readTraceFile(path);
  await writeTraceFile(output, trace, format);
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
      new Option('--format <name>', 'what to write')
        .choices(Object.keys(EXPORT_FORMATS))
        .default('json'),
    )
    .requiredOption('-o, --output <file>', 'where to write it; a name ending in .gz is gzipped')
    .addOption(jsonOption())
    .addHelpText('after', HELP)
    .action(exportTrace);
}
