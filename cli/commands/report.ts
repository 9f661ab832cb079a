import { type Command, InvalidArgumentError, Option } from 'commander';
import { whatIf } from '#core/analysis/replay/gains.ts';
import { SPLIT_NAMES, type SplitName } from '#core/analysis/splits.ts';
import { inputError } from '#core/base/errors.ts';
import { readSavedFile } from '#system/trace-files.ts';
import { printReport } from '../report/print.ts';
import { printProvenance, printResult } from '../report/result.ts';
import { jsonOption } from '../support/options.ts';
import { narrowed, rangeOption } from '../support/range.ts';

type Speedup = [kernel: string, factor: number];

interface Options {
  range?: string;
  by?: SplitName;
  whatIf?: Speedup[];
  json?: boolean;
}

const HELP = `
Examples:
  clscope report run.json                      a timeline, statistics, the critical path, findings
  clscope report app.json --range steady       the iterations after the warm-up
  clscope report app.json --what-if blur=2     the gain if blur were twice as fast
  clscope report run.json --json | jq .hazards for scripts`;

function collectSpeedups(text: string, earlier: Speedup[] = []): Speedup[] {
  const [, kernel = text, digits = '2'] = /^(.*)=([^=]*)$/s.exec(text) ?? [];
  const factor = Number(digits.replace(/x$/, ''));
  if (!(factor >= 1 && Number.isFinite(factor)))
    throw new InvalidArgumentError('Give how many times as fast, from 1 up, as in blur=2.');
  return [...earlier, [kernel, factor]];
}

async function report(path: string, { json, range, by, whatIf: speedups }: Options): Promise<void> {
  const saved = await readSavedFile(path);
  if (saved.kind === 'trace') {
    const { trace, iterations } = narrowed(saved.trace, range);
    const whatIfs = speedups?.map((speedup) => whatIf(trace, ...speedup));
    return printReport(trace, { json, iterations, splitBy: by, whatIfs });
  }
  if ((range ?? by ?? speedups) !== undefined)
    throw inputError(`${path} is not a trace.`, '--range, --by and --what-if go with a trace.');
  printResult(saved, { json });
  if (!json && 'provenance' in saved && saved.provenance) printProvenance(saved.provenance);
}

export function addReportCommand(program: Command): void {
  program
    .command('report')
    .description('explain where the time of a trace went, or show a saved result')
    .argument('<file>', 'a trace, ours or Chrome JSON, or a saved comparison, tuning or sweep')
    .addOption(rangeOption())
    .addOption(new Option('--by <key>', 'split the statistics of each name').choices(SPLIT_NAMES))
    .option(
      '--what-if <kernel[=factor]>',
      'estimate the gain if a kernel were this many times as fast (default: 2)',
      collectSpeedups,
    )
    .addOption(jsonOption())
    .addHelpText('after', HELP)
    .action(report);
}
