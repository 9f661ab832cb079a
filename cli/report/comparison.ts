import { describeFindings, formatCountChange, formatFigure } from '#core/studies/compare/counts.ts';
import { DEVICE_MODELS } from '#core/studies/explain/device-models.ts';
import { differencesByName } from '#core/studies/compare/differences.ts';
import type { Comparison } from '#core/studies/compare/model.ts';
import type { ExplainedTrace } from '#core/studies/compare/traces.ts';
import {
  challengerOf,
  describeVerdict,
  describeWarnings,
  distinctNames,
  formatChange,
  formatInterval,
  formatRatio,
  isRegression,
} from '#core/studies/compare/wording.ts';
import { ranking } from '#core/studies/compare/judge.ts';
import { shortened } from '#core/base/shorten.ts';
import { formatDuration } from '#core/base/units.ts';
import { formatTable } from '../support/print.ts';
import { figureColumns, wrap } from './layout.ts';
import { textTimeline } from './text-timeline.ts';

type Runs = readonly (ExplainedTrace | undefined)[];

const BAR_WIDTH = 16;
const MAX_DIFFERENCES = 8;

/** What `--json` prints. Scripts rely on these names. */
export function comparisonAsJson(comparison: Comparison, runs: Runs): Record<string, unknown> {
  const { results, notes, cautions = [] } = comparison;
  // For scripts, the winner is whichever was shown to be fastest, even where that is a before.
  const winner = isRegression(comparison) ? comparison.baseline : comparison.winner;
  const { headline, details } = describeVerdict(comparison, runs);
  return {
    results: results.map((result) => ({ ...result, fault: result.fault ?? null })),
    winner: winner === null ? null : results[winner].name,
    summary: [headline, ...details].join(' '),
    notes: [...cautions, ...notes],
    warnings: describeWarnings(comparison),
    edits: comparison.edits,
    counts: comparison.counts,
  };
}

function standingsTable(comparison: Comparison): string {
  const { results } = comparison;
  const names = distinctNames(comparison);
  const longestNs = Math.max(1, ...results.map(({ medianNs }) => medianNs ?? 0));
  const rows = ranking(results).map((index) => {
    const result = results[index];
    return [
      names[index],
      formatDuration(result.medianNs),
      formatRatio(result.ratio),
      formatInterval(result),
      result.verdict,
      result.partial ? '' : '█'.repeat(Math.ceil(((result.medianNs ?? 0) / longestNs) * BAR_WIDTH)),
    ];
  });
  const figures = figureColumns('Median', 'Ratio', '95% interval');
  return formatTable(
    [{ title: 'Fastest first' }, ...figures, { title: 'Verdict' }, { title: 'Time' }],
    rows,
  );
}

/** The baseline and its strongest rival on one time axis, and how their commands differ. */
function headToHead(comparison: Comparison, runs: Runs): string[] {
  const names = distinctNames(comparison);
  const [before, after] = [comparison.baseline, challengerOf(comparison)].map((index) => {
    const run = index === null ? undefined : runs[index];
    return run && index !== null && { ...run, name: shortened(names[index], 28) };
  });
  if (!before || !after) return [];
  const spanNs = Math.max(before.analysis.elapsedNs ?? 0, after.analysis.elapsedNs ?? 0);
  const rows = differencesByName(before, after)
    .slice(0, MAX_DIFFERENCES)
    .map((entry) => [
      shortened(entry.name, 28),
      entry.type,
      formatDuration(entry.before?.totalNs),
      formatDuration(entry.after?.totalNs),
      formatChange(entry.changeNs),
    ]);
  const figures = figureColumns(before.name, after.name, 'Change');
  return [
    ...[before, after].map(({ name, trace, analysis }) =>
      [wrap(name), ...textTimeline(trace, analysis, spanNs)].join('\n'),
    ),
    formatTable([{ title: 'Time by name' }, { title: 'Type' }, ...figures], rows),
  ];
}

function countTables(comparison: Comparison): string[] {
  const names = distinctNames(comparison).map((name) => shortened(name, 24));
  return (comparison.counts ?? []).map((changes) => {
    const { kernel, model, result, figures } = changes;
    const rows = figures.map((figure) => [
      figure.label,
      formatFigure(figure, figure.before),
      formatFigure(figure, figure.after),
      formatCountChange(figure),
    ]);
    const columns = [
      { title: `${shortened(kernel, 24)}, counted as ${DEVICE_MODELS[model].label}` },
      ...figureColumns(names[comparison.baseline ?? 0], names[result], 'Change'),
    ];
    return [
      formatTable(columns, rows),
      ...describeFindings(changes).map((text) => wrap(text)),
    ].join('\n');
  });
}

function callsToChange({ results, winner }: Comparison): string {
  if (winner === null) return '';
  const { name, changes = [] } = results[winner];
  if (changes.length === 0) return '';
  const lines = changes.map(({ site, change }) => `${wrap(site)}\n${wrap(change, '    ')}`);
  return [wrap(`To get ${name} in the program:`), ...lines].join('\n');
}

export function formatComparison(comparison: Comparison, runs: Runs): string {
  const { headline, details } = describeVerdict(comparison, runs);
  return [
    standingsTable(comparison),
    [headline, ...details].map((text) => wrap(text)).join('\n'),
    ...countTables(comparison),
    callsToChange(comparison),
    ...(comparison.versionsOf === 'kernel' ? [] : headToHead(comparison, runs)),
    comparison.notes.map((note) => wrap(note)).join('\n'),
    describeWarnings(comparison)
      .map(({ message }) => wrap(message, 'Warning: '))
      .join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
