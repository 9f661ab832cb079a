import { countOf, formatDuration } from '#core/base/units.ts';
import { gridOfTrials } from '#core/studies/tune/grid.ts';
import {
  describeConfiguration,
  describeGain,
  describeLocal,
  type Trial,
  type Tuning,
} from '#core/studies/tune/model.ts';
import { printLine, printTable } from '../support/print.ts';

const MOST_PROBLEMS_SHOWN = 8;

function printGrid({ trials, best, subject }: Tuning): void {
  const { columns, rows } = gridOfTrials(trials);
  const isBest = (trial: Trial) =>
    best !== null && describeConfiguration(trial) === describeConfiguration(best);
  const textOf = (trial: Trial | undefined) => {
    if (trial?.status !== 'ok') return trial?.status ?? '';
    return `${isBest(trial) ? '* ' : ''}${formatDuration(trial.medianNs)}`;
  };
  const across = columns.map((size) => String(size ?? 'driver'));
  const right = (title: string) => ({ title, align: 'right' as const });
  if (subject.global.length > 1) {
    printTable(
      [{ title: 'Local x' }, ...across.map(right)],
      rows.map(({ label, cells }) => [label, ...cells.map(textOf)]),
    );
  } else {
    // One dimension has many sizes and few variants, and a terminal is longer than it is wide.
    printTable(
      ['Local', ...rows.map(({ label }) => label || 'Median')].map(right),
      across.map((size, column) => [size, ...rows.map(({ cells }) => textOf(cells[column]))]),
    );
  }
}

export function printTuning(tuning: Tuning): void {
  const { subject, trials, best, gain, notes } = tuning;
  printLine(`${subject.kernel} on ${subject.device}, global ${subject.global.join(' × ')}\n`);
  printGrid(tuning);
  const problems = trials.filter(({ problem }) => problem !== null);
  if (problems.length > 0) printLine();
  for (const trial of problems.slice(0, MOST_PROBLEMS_SHOWN)) {
    printLine(`${describeConfiguration(trial)} (${trial.status}): ${trial.problem}`);
  }
  if (problems.length > MOST_PROBLEMS_SHOWN) {
    printLine(`--json explains ${countOf(problems.length - MOST_PROBLEMS_SHOWN, 'other')}.`);
  }
  for (const note of notes) printLine(`\n${note}`);
  printLine(`\nNow:  ${describeLocal(subject.local)}: ${formatDuration(subject.medianNs)}`);
  if (!best) return;
  const verdict = gain ? `, ${describeGain(gain)}` : '';
  printLine(`Best: ${describeConfiguration(best)}: ${formatDuration(best.medianNs)}${verdict}`);
}
