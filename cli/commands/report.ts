import type { Command } from 'commander';
import { readSavedFile } from '#system/trace-files.ts';
import { printReport } from '../report/print.ts';
import { printProvenance, printResult } from '../report/result.ts';
import { jsonOption } from '../support/options.ts';

const HELP = `
Examples:
  clscope report run.json                      a timeline, statistics, the critical path, findings
  clscope report run.json --json | jq .hazards for scripts`;

export function addReportCommand(program: Command): void {
  program
    .command('report')
    .description('explain where the time of a trace went, or show a saved result')
    .argument('<file>', 'a trace, ours or Chrome JSON, or a saved comparison, tuning or sweep')
    .addOption(jsonOption())
    .addHelpText('after', HELP)
    .action(async (path: string, { json }: { json?: boolean }) => {
      const saved = await readSavedFile(path);
      if (saved.kind === 'trace') return printReport(saved.trace, { json });
      printResult(saved, { json });
      if (!json && 'provenance' in saved && saved.provenance) printProvenance(saved.provenance);
    });
}
