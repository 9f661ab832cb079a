import { least } from 'd3';
import { countOf, formatDuration } from '#core/base/units.ts';
import {
  byEffect,
  factorsOf,
  formatEffect,
  gridOf,
  type Factor,
} from '#core/studies/tune/factors.ts';
import {
  identityOf,
  inexactTrials,
  rankTrials,
  type Trial,
  type Tuning,
} from '#core/studies/tune/model.ts';
import {
  describeConfiguration,
  describeCoverage,
  describeError,
  describeGain,
  describePresent,
  describeTimed,
  toleranceAdmitting,
} from '#core/studies/tune/wording.ts';
import { printLine, printTable } from '../support/print.ts';
import { figureColumns, wrap } from './layout.ts';

const MOST_PROBLEMS_SHOWN = 8;
const MOST_RANKED = 10;
const MOST_LEVELS_SHOWN = 6;

function timeOf(trial: Trial | undefined, { best }: Tuning): string {
  if (trial?.status !== 'ok') return trial?.status ?? '';
  const isBest = best !== null && identityOf(trial) === identityOf(best);
  return `${isBest ? '* ' : ''}${formatDuration(trial.medianNs)}`;
}

/** All of a tuning of one or two factors. A terminal is longer than it is wide. */
function printGrid(tuning: Tuning, trials: Trial[], factors: Factor[]): void {
  const [down, across] = factors.toSorted((a, b) => b.levels.length - a.levels.length) as [
    Factor,
    Factor?,
  ];
  const { columns, rows } = gridOf(trials, across, down);
  printTable(
    figureColumns(
      across ? `${down.name} \\ ${across.name}` : down.name,
      ...columns.map((label) => label || 'Median'),
    ),
    rows.map(({ label, cells }) => [label, ...cells.map((trial) => timeOf(trial, tuning))]),
  );
}

function printRanking(tuning: Tuning, trials: Trial[], factors: Factor[]): void {
  const fastest = rankTrials(trials).slice(0, MOST_RANKED);
  if (fastest.length === 0) return;
  printTable(
    figureColumns(...factors.map(({ name }) => name), 'Median'),
    fastest.map((trial) => [
      ...factors.map((factor) => factor.labelOf(trial)),
      timeOf(trial, tuning),
    ]),
  );
}

/** Of many values, the fastest few, in their own order. */
function describeLevels({ levels }: Factor): string {
  const nsOf = ({ right }: Factor['levels'][number]) => right.at(0)?.medianNs ?? Number.MAX_VALUE;
  const shown = levels.toSorted((a, b) => nsOf(a) - nsOf(b)).slice(0, MOST_LEVELS_SHOWN);
  const texts = levels
    .filter((level) => shown.includes(level))
    .map(
      ({ label, right }) =>
        `${label}: ${right.length > 0 ? formatDuration(right[0].medianNs) : 'none right'}`,
    );
  return [...texts, ...(levels.length > shown.length ? ['…'] : [])].join(', ');
}

function printEffects(factors: Factor[]): void {
  printLine();
  printTable(
    [{ title: 'What matters' }, ...figureColumns('Alone'), { title: 'Best time with each value' }],
    byEffect(factors).map((factor) => [
      factor.name,
      formatEffect(factor.effect),
      describeLevels(factor),
    ]),
  );
  printLine('Alone: the slowest over the fastest, among trials that differ in nothing else.');
}

function printMathFlags(tuning: Tuning, math: Factor): void {
  printLine();
  printTable(
    [{ title: 'Math flag' }, ...figureColumns('Median'), { title: 'Output' }],
    math.levels.flatMap(({ label }) => {
      const own = tuning.trials.filter((trial) => math.labelOf(trial) === label);
      const trial = rankTrials(own).at(0) ?? least(own, ({ medianNs }) => medianNs ?? Infinity);
      if (!trial) return [];
      const { status, error, medianNs } = trial;
      const output = error === undefined ? status : `off by ${error.toExponential(1)}`;
      const time = status === 'ok' ? timeOf(trial, tuning) : formatDuration(medianNs);
      return [[label, time, status === 'ok' ? 'right' : output]];
    }),
  );
}

function printProblems({ trials, skipped, subject }: Tuning): void {
  const isMath = (flag: string) => subject.space?.mathFlags.includes(flag);
  const inTable = new Set(inexactTrials(trials).filter(({ flags }) => flags.some(isMath)));
  const problems = [
    ...trials.filter((trial) => trial.problem !== null && !inTable.has(trial)),
    ...skipped.map((each) => ({ ...each, status: 'not run' })),
  ];
  if (problems.length > 0) printLine();
  for (const each of problems.slice(0, MOST_PROBLEMS_SHOWN))
    printLine(`${describeConfiguration(each)} (${each.status}): ${each.problem}`);
  if (problems.length > MOST_PROBLEMS_SHOWN)
    printLine(`--json explains ${countOf(problems.length - MOST_PROBLEMS_SHOWN, 'other')}.`);
}

export function printTuning(tuning: Tuning): void {
  const { subject, best, gain, inexact, notes } = tuning;
  printLine(`${describeTimed(subject)} on ${subject.device}, global ${subject.global.join(' × ')}`);
  printLine(`${describeCoverage(tuning)}\n`);
  const all = factorsOf(tuning);
  const math = all.find(({ kind }) => kind === 'math');
  const factors = all.filter((factor) => factor !== math);
  const plain = tuning.trials.filter((trial) => !math || math.labelOf(trial) === 'none');
  if (factors.length === 1 || factors.length === 2) printGrid(tuning, plain, factors);
  else if (factors.length > 0 || !math) printRanking(tuning, plain, factors);
  if (factors.length > 1 && best) printEffects(factors);
  if (math) printMathFlags(tuning, math);
  printProblems(tuning);
  for (const note of notes) printLine(`\n${note}`);
  printLine(`\nNow:  ${describePresent(subject)}: ${formatDuration(subject.medianNs)}`);
  if (!best) return;
  const verdict = gain ? `, ${describeGain(gain)}` : '';
  printLine(`Best: ${describeConfiguration(best)}: ${formatDuration(best.medianNs)}${verdict}`);
  if (!inexact) return;
  const { trial } = inexact;
  const offer = `${describeConfiguration(trial)}: ${formatDuration(trial.medianNs)}, ${describeGain(inexact.gain)}`;
  const accept = `--tolerance ${toleranceAdmitting(trial.error)} would let it win.`;
  printLine(wrap(`${offer}, but ${describeError(trial.error)}. ${accept}`, 'Or:   '));
}
