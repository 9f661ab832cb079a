import type { Command } from 'commander';
import { countOf } from '#core/base/units.ts';
import { EXPORT_FORMATS } from '#core/formats/export.ts';
import { mergeTraces } from '#core/ranks/merge.ts';
import { rankWarnings } from '#core/ranks/warnings.ts';
import { gzippedByName } from '#system/files.ts';
import { writeOutput } from '#system/outputs.ts';
import { readTraceFile } from '#system/trace-files.ts';
import { jsonOption } from '../support/options.ts';
import { claimOutputs, withProgress } from '../support/outputs.ts';
import { printJson } from '../support/print.ts';
import { say, showStatus } from '../support/status.ts';

const HELP = `
Example:
  mpirun clscope record -o run.%r.json -- ./solver
  clscope merge run.*.json -o job.json
  clscope report job.json`;

async function merge(paths: string[], { output, json }: { output: string; json?: boolean }) {
  await claimOutputs([output], paths);
  const parts = [];
  for (const path of paths) {
    showStatus(`Reading ${parts.length + 1} of ${paths.length}`);
    parts.push({ name: path, trace: await readTraceFile(path) });
  }
  const trace = mergeTraces(parts.splice(0));
  const pieces = withProgress(output, EXPORT_FORMATS.json.write(trace));
  await writeOutput(output, gzippedByName(output, pieces));

  const { processes, commands, meta } = trace;
  const warnings = [...trace.warnings, ...rankWarnings(trace)];
  if (json) {
    const alignment = meta.alignment ?? null;
    return printJson({ output, commandCount: commands.count, processes, alignment, warnings });
  }
  for (const { message } of warnings) say(message);
  say(
    `Wrote ${countOf(commands.count, 'command')} of ${countOf(processes.length, 'process', 'processes')} to ${output}.`,
  );
}

export function addMergeCommand(program: Command): void {
  program
    .command('merge')
    .description('make one trace of the traces of a job’s ranks')
    .argument('<traces...>', 'clscope traces or Chrome trace JSON, plain or gzipped')
    .requiredOption('-o, --output <trace>', 'the trace to write; gzipped if it ends in .gz')
    .addOption(jsonOption())
    .addHelpText('after', HELP)
    .action(merge);
}
