import { outOfOrderGranted } from '#core/analysis/blind-spots.ts';
import { describeSite } from '#core/analysis/call-sites/sites.ts';
import { queueLabel } from '#core/analysis/commands.ts';
import { TYPE_PLURALS } from '#core/analysis/critical-path.ts';
import { explainStart, START_REASON_LABELS } from '#core/analysis/explain-start.ts';
import { describeGain } from '#core/analysis/findings/estimate.ts';
import { SPLITS } from '#core/analysis/splits.ts';
import type { Analysis, NameStatistics } from '#core/analysis/model.ts';
import { median } from '#core/base/quantiles.ts';
import {
  describeFloor,
  describeIterations,
  describeUnchecked,
  shareOfRun,
  summaryPhrases,
} from '#core/analysis/summary.ts';
import { formatTransferRate } from '#core/analysis/transfer.ts';
import { WAIT_LABELS } from '#core/analysis/waits.ts';
import { shortened } from '#core/base/shorten.ts';
import {
  countOf,
  formatBytes,
  formatCount,
  formatDuration,
  formatOperationRate,
  formatPercent,
  NO_VALUE,
} from '#core/base/units.ts';
import { NO_STACK } from '#core/trace/host-model.ts';
import { callSiteOf } from '#core/trace/stacks.ts';
import { COMMAND_TYPES, NONE, StatusCode, type Trace } from '#core/trace/model.ts';
import { describeWorkGroups } from '#core/studies/work-groups/describe.ts';
import { formatTable, printable, printableLines } from '../support/print.ts';
import { figureColumns, wrap } from './layout.ts';
import { ranksSection } from './ranks.ts';
import { callSites, idleGaps, namedRanges, wallParts } from './program.ts';
import { textTimeline } from './text-timeline.ts';

/** The lines of one part of the report; none where it has nothing to say. */
type Section = (trace: Trace, analysis: Analysis) => string[];

const MAX_ROWS = 15;
const MAX_PATH_ROWS = 8;
const MAX_NAME_LENGTH = 32;
const MAX_PATH_NAME_LENGTH = 24;

function andMore(total: number, noun: string, plural = `${noun}s`): string[] {
  if (total <= MAX_ROWS) return [];
  return [`… and ${countOf(total - MAX_ROWS, `more ${noun}`, `more ${plural}`)}`];
}

const heading: Section = (trace, analysis) => {
  const { meta, devices, commands } = trace;
  const unfinished = commands.status.reduce(
    (count, status) => count + Number(status === StatusCode.unfinished),
    0,
  );
  const subject = [
    meta.title,
    meta.part && `only ${meta.part.range}`,
    meta.ordering && !meta.title?.includes(meta.ordering) && meta.ordering,
    // Each process of a recording describes its devices anew.
    ...new Set(
      devices.map(
        ({ name, timing, host }) =>
          `${name}${host ? ` on ${host}` : ''}${timing === 'host' ? ' (host-timed)' : ''}`,
      ),
    ),
    trace.processes.length > 1 && countOf(trace.processes.length, 'process', 'processes'),
    countOf(commands.count, 'command') +
      (unfinished ? ` (${formatCount(unfinished)} unfinished)` : ''),
  ];
  const lines = [subject.filter(Boolean).join(' · ')];
  if (analysis.elapsedNs !== null || analysis.wall?.isHeadline)
    lines.push(summaryPhrases(trace, analysis).join(' · '));
  if (analysis.repeatsNs.length > 1)
    lines.push(`The median repeat took ${formatDuration(median(analysis.repeatsNs))}.`);
  const iterations = meta.ordering === undefined && describeIterations(analysis);
  if (iterations) lines.push(iterations);
  if (analysis.peakBytes !== null)
    lines.push(`Buffers took at most ${formatBytes(analysis.peakBytes)} at once.`);
  return lines.map((line) => wrap(line));
};

const statistics: Section = ({ names }, analysis) => {
  const shown = analysis.statistics.slice(0, MAX_ROWS);
  if (shown.length === 0) return [];
  const by = shown[0].split?.by;
  const rates = (entry: NameStatistics): string =>
    [formatOperationRate(entry.operationsPerSecond), formatTransferRate(entry.bytesPerSecond)]
      .filter((rate) => rate !== NO_VALUE)
      .join(', ');
  const columns = figureColumns('Count', 'Total', 'Median', 'p95', 'Longest', 'Rate (derived)');
  const rows = shown.map((entry) => [
    shortened(names[entry.name], MAX_NAME_LENGTH),
    entry.split ? shortened(entry.split.part, MAX_NAME_LENGTH) || NO_VALUE : entry.type,
    formatCount(entry.count),
    ...[entry.totalNs, entry.medianNs, entry.p95Ns, entry.maxNs].map((ns) => formatDuration(ns)),
    rates(entry) || NO_VALUE,
  ]);
  return [
    formatTable([{ title: 'Name' }, { title: by ? SPLITS[by].title : 'Type' }, ...columns], rows),
    ...andMore(analysis.nameCount, by ? 'row' : 'name'),
  ];
};

const busyShares: Section = (_, analysis) => {
  const { busyNs, overlapNs, idleNs } = analysis;
  if (idleNs === null) return [];
  const row = (label: string, ns: number | null | undefined): string[] => [
    label,
    formatDuration(ns),
    formatPercent(shareOfRun(analysis, ns)),
  ];
  const rows = [
    ...COMMAND_TYPES.filter((type) => busyNs[type]).map((type) =>
      row(TYPE_PLURALS[type], busyNs[type]),
    ),
    row('Two or more commands', overlapNs),
    row('Nothing (idle)', idleNs),
  ];
  return [formatTable([{ title: 'Running' }, ...figureColumns('Time', 'Share')], rows)];
};

const processes: Section = (_, analysis) => {
  if (analysis.processes.length <= analysis.ranks.length) return [];
  const rows = analysis.processes
    .slice(0, MAX_ROWS)
    .map(({ label, commandCount, activeNs, busyNs }) => [
      shortened(label, MAX_NAME_LENGTH),
      formatCount(commandCount),
      formatDuration(activeNs),
      formatPercent(busyNs / activeNs),
    ]);
  return [
    formatTable(
      [{ title: 'Analysed apart' }, ...figureColumns('Commands', 'Elapsed', 'Busy')],
      rows,
    ),
    ...andMore(analysis.processes.length, 'process', 'processes'),
  ];
};

const queues: Section = (trace, analysis) => {
  if (trace.queues.length === 0) return [];
  const answer = (value?: boolean): string =>
    value === undefined ? 'unknown' : value ? 'yes' : 'no';
  const rows = trace.queues.slice(0, MAX_ROWS).map((queue, index) => {
    const use = analysis.queues[index];
    return [
      shortened(queueLabel(trace, index), MAX_NAME_LENGTH),
      formatCount(use.commandCount),
      formatPercent(shareOfRun(analysis, use.busyNs)),
      ...[queue.outOfOrderAsked, outOfOrderGranted(queue), use.outOfOrderObserved].map(answer),
    ];
  });
  const columns = figureColumns('Commands', 'Busy', 'Out-of-order asked', 'Granted', 'Observed');
  return [
    formatTable([{ title: 'Queue' }, ...columns], rows),
    ...andMore(trace.queues.length, 'queue'),
  ];
};

const pathParts: Section = (_, analysis) => {
  const { criticalPath, elapsedNs } = analysis;
  if (!elapsedNs) return [];
  const rows = [...criticalPath.parts, { label: 'Elapsed', ns: elapsedNs }].map(({ label, ns }) => [
    label,
    formatDuration(ns),
    formatPercent(ns / elapsedNs),
  ]);
  const floor = describeFloor(analysis);
  return [
    formatTable([{ title: 'Critical path' }, ...figureColumns('Time', 'Share')], rows),
    ...(criticalPath.process
      ? [wrap(`The path is that of ${criticalPath.process}, which ends last.`)]
      : []),
    ...(floor ? [wrap(floor)] : []),
  ];
};

const pathCommands: Section = (trace, analysis) => {
  const { rows } = analysis.criticalPath;
  if (rows.length === 0) return [];
  const { id, name, start, end } = trace.commands;
  const labelOf = (row: number): string =>
    `${shortened(trace.names[name[row]], MAX_PATH_NAME_LENGTH)} #${id[row]}`;
  const cellsOf = (row: number): string[] => {
    const { reason, cause } = explainStart(trace, analysis, row);
    const namesCause = cause !== NONE && !(reason in WAIT_LABELS);
    return [
      labelOf(row),
      formatDuration(start[row] - (analysis.startNs ?? 0)),
      formatDuration(end[row] - start[row]),
      START_REASON_LABELS[reason] + (namesCause ? `: ${labelOf(cause)}` : ''),
    ];
  };
  const half = MAX_PATH_ROWS / 2;
  const cells =
    rows.length <= MAX_PATH_ROWS + 1
      ? Array.from(rows, cellsOf)
      : [
          ...Array.from(rows.subarray(0, half), cellsOf),
          [`… ${formatCount(rows.length - MAX_PATH_ROWS)} more`],
          ...Array.from(rows.subarray(-half), cellsOf),
        ];
  const columns = [
    { title: 'On the path' },
    ...figureColumns('Start', 'Ran'),
    { title: 'Why not earlier' },
  ];
  return [formatTable(columns, cells)];
};

const workGroups: Section = (trace) => describeWorkGroups(trace).map(printable);

const findings: Section = (trace, analysis) =>
  analysis.findings.flatMap((finding, index) => {
    const { severity, title, evidence, nextStep, rows, detail, stack = NO_STACK } = finding;
    const [site, gain] = [callSiteOf(trace, stack), describeGain(analysis, finding)];
    const ids = rows.slice(0, 6).map((row) => `#${trace.commands.id[row]}`);
    return [
      index === 0 ? 'Findings' : '',
      wrap(`${title} (${severity})`, `${index + 1}. `),
      wrap(evidence, '   '),
      ...(detail ? [printableLines(detail).replace(/^/gm, '   │ ')] : []),
      ...(site ? [wrap(describeSite(site), '   At:   ')] : []),
      wrap(nextStep, '   Next: '),
      ...(gain ? [wrap(gain, '   Gain: ')] : []),
      ...(ids.length > 0 ? [wrap(ids.join(' '), '   See:  ')] : []),
    ];
  });

const unchecked: Section = (_, analysis) =>
  describeUnchecked(analysis).map((sentence) => wrap(sentence, 'Note: '));

const warnings: Section = (trace, analysis) =>
  [...trace.warnings, ...analysis.warnings].map(({ message }) => wrap(message, 'Warning: '));

export const SECTIONS: Section[] = [
  heading,
  wallParts,
  textTimeline,
  statistics,
  namedRanges,
  callSites,
  idleGaps,
  busyShares,
  processes,
  ranksSection,
  queues,
  pathParts,
  pathCommands,
  workGroups,
  findings,
  unchecked,
  warnings,
];
