import type { Command } from 'commander';
import { readTraceFile } from '#system/trace-files.ts';
import { printReport } from '../report/print.ts';
import { jsonOption } from '../support/options.ts';

const HELP = `
Examples:
  clscope report run.json                      a timeline, statistics, the critical path, findings
  clscope report run.json --json | jq .hazards for scripts`;

export function addReportCommand(program: Command): void {
  program
    .command('report')
    .description('explain where the time of a trace went')
    .argument('<trace>', 'a clscope trace or Chrome trace JSON, plain or gzipped')
    .addOption(jsonOption())
    .addHelpText('after', HELP)
    .action(async (path: string, { json }: { json?: boolean }) => {
      printReport(await readTraceFile(path), { json });
    });
}
