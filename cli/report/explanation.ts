import { fileName } from '#core/base/paths.ts';
import {
  countOf,
  formatBytes,
  formatCount,
  formatDuration,
  formatOperationRate,
  formatPercent,
  formatRate,
} from '#core/base/units.ts';
import { DEVICE_MODELS } from '#core/studies/explain/device-models.ts';
import type {
  Access,
  Counts,
  Explanation,
  KernelExplanation,
  LineCounts,
  Place,
} from '#core/studies/explain/model.ts';
import {
  COMPARABLE_COUNTS,
  HARDWARE_METHOD,
  hardwareFacts,
  mainStalls,
  stalledShare,
} from '#core/studies/explain/hardware/wording.ts';
import { describeOccupancy } from '#core/studies/explain/occupancy.ts';
import { describeBound, DISTURBED_PEAKS, isNearBound } from '#core/studies/explain/roofline.ts';
import { describePattern } from '#core/studies/explain/wording.ts';
import { formatTable, printable, printLine } from '../support/print.ts';
import { figureColumns, reportWidth, wrap } from './layout.ts';

type Sources = Partial<Record<string, string>>;

const SHOWN_LINES = 40;
const SHOWN_ACCESSES = 12;
const COMPACT = { notation: 'compact', maximumSignificantDigits: 3 } as const;
const brief = (count: number | null): string =>
  count ? count.toLocaleString('en-US', COMPACT).replace('B', 'G') : '';
const share = (ideal: number, cost: number): string =>
  cost > 0 ? formatPercent(ideal / cost) : '';
const placeName = ({ file, line }: Place): string => `${fileName(file)}:${line}`;
const clipped = (text: string, room: number): string =>
  text.length > room ? `${text.slice(0, room - 1)}…` : text;

const traffic = (each: Counts): number =>
  each.loadTransactions + each.storeTransactions + each.constantTransactions;
const needed = (each: Counts): number =>
  each.idealLoadTransactions + each.idealStoreTransactions + each.idealConstantTransactions;
const passes = (each: Counts): number => (each.localLoadPasses ?? 0) + (each.localStorePasses ?? 0);

type Figures = Counts & Pick<LineCounts, 'stalls'>;

function columnsFor({ model }: KernelExplanation): [string, (counts: Figures) => string][] {
  return [
    ['FLOPs', (each) => brief(each.flops)],
    ['Integer', (each) => brief(each.integerOps)],
    ['Costly', (each) => brief(each.costlyOps)],
    [model === 'cpu' ? 'Cache lines' : 'Transactions', (each) => brief(traffic(each))],
    ['Needed', (each) => share(needed(each), traffic(each))],
    ['Local passes', (each) => brief(passes(each))],
    ['Atomics', (each) => brief(each.atomics)],
    ['Pixels', (each) => brief(each.imageReads + each.imageWrites)],
    ['Barriers', (each) => brief(each.barriers)],
    ['Lanes', (each) => each.activeLanes?.toFixed(1) ?? ''],
    [
      'Stalled',
      ({ stalls }) => (stalledShare(stalls) >= 0.005 ? formatPercent(stalledShare(stalls)) : ''),
    ],
  ];
}

/** The heaviest of them, in their own order. */
function heaviest<Item>(items: Item[], count: number, weightOf: (item: Item) => number): Item[] {
  const kept = new Set(items.toSorted((a, b) => weightOf(b) - weightOf(a)).slice(0, count));
  return items.filter((item) => kept.has(item));
}

function printLines(kernel: KernelExplanation, totals: Figures, sources: Sources): void {
  const figures = columnsFor(kernel).filter(([, cell]) => cell(totals) !== '');
  const lines = heaviest(kernel.lines, SHOWN_LINES, (line) => line.share);
  const label = (place: Place): string =>
    place.file === kernel.file ? `${place.line}` : placeName(place);
  const columns = figureColumns('Line', 'Cost', ...figures.map(([title]) => title));
  const rows = [
    ...lines.map((line) => [
      label(line),
      formatPercent(line.share),
      ...figures.map(([, cell]) => cell(line)),
    ]),
    ['All', '', ...figures.map(([, cell]) => cell(totals))],
  ];
  const room = Math.max(24, reportWidth() - formatTable(columns, rows).indexOf('\n') - 2);
  const texts = new Map(
    Object.entries(sources).map(([file, text = '']) => [file, text.split(/\r?\n/)]),
  );
  const sourceOf = (place?: Place): string =>
    clipped(
      texts
        .get(place?.file ?? '')
        ?.at((place?.line ?? 0) - 1)
        ?.trim()
        .replace(/\s+/g, ' ') ?? '',
      room,
    );
  printLine(
    `\n${formatTable(
      [...columns, { title: 'Source' }],
      rows.map((row, at) => [...row, sourceOf(lines.at(at))]),
    )}`,
  );
  if (kernel.lines.length > lines.length)
    printLine(
      `${countOf(kernel.lines.length - lines.length, 'lighter line')} are listed by --json.`,
    );

  const all = kernel.lines.flatMap((line) =>
    line.accesses.map((access): [Place, Access] => [line, access]),
  );
  if (all.length === 0) return;
  const accesses = heaviest(all, SHOWN_ACCESSES, ([, { cost }]) => cost).map(([line, access]) => [
    label(line),
    `${access.space} ${access.kind}`,
    clipped(access.text, 40),
    describePattern(access.pattern) + (access.pattern.along === 'turns' ? ', by turn' : ''),
    share(access.idealCost, access.cost),
  ]);
  const titles = ['Access', 'Of', 'Pattern'].map((title) => ({ title }));
  printLine(
    `\n${formatTable([...figureColumns('Line'), ...titles, ...figureColumns('Needed')], accesses)}`,
  );
}

function summaryOf(kernel: KernelExplanation): string[] {
  const {
    roofline,
    occupancy,
    sampleError,
    groups,
    sampledGroups,
    countedBytes,
    leastBytes,
    totals,
  } = kernel;
  if (!totals) return [`Not counted. ${kernel.whyNoCounts}`];
  const model = DEVICE_MODELS[kernel.model];
  const error = sampleError ? `, to within ${(100 * sampleError).toPrecision(2)}%` : '';
  const rates = [
    totals.flops > 0 && formatOperationRate(roofline?.flopsPerSecond),
    formatRate(roofline?.bytesPerSecond),
  ].filter(Boolean);
  return [
    kernel.isByHardware
      ? 'Counted by the GPU itself, in every group.'
      : `Counted as ${model.label}${kernel.isOwnModel ? '' : ', which is not the device that was timed'}. Operations are from every group; traffic is from ${formatCount(sampledGroups)} of ${formatCount(groups)}${error}.`,
    `It asks for ${formatBytes(countedBytes)} before the caches, and ${kernel.isByHardware ? 'about ' : ''}${formatBytes(leastBytes)} must move at least once. That is ${rates.join(' and ')}.`,
    roofline?.peaks?.disturbed ? DISTURBED_PEAKS : '',
    occupancy?.known ? `Occupancy: ${describeOccupancy(occupancy)}` : '',
  ];
}

function printHardware({ hardware, totals, isByHardware, whyNoHardware }: KernelExplanation): void {
  if (whyNoHardware) printLine(`\n${wrap(`No counters. ${whyNoHardware}`)}`);
  if (!hardware) return;
  const exact = (count?: number | null): string => (count ? count.toLocaleString('en-US') : '');
  const beside = COMPARABLE_COUNTS.map(([label, key]) => [
    label,
    exact(hardware.totals[key]),
    exact(totals?.[key]),
  ]);
  const rows = [
    ...hardwareFacts(hardware),
    ...mainStalls(hardware.stalls).map(({ reason, share }) => [
      `Waiting for ${reason}`,
      formatPercent(share),
    ]),
    ...(isByHardware ? [] : beside.filter(([, measured, counted]) => measured || counted)),
  ];
  const columns = [
    { title: '' },
    ...figureColumns('Hardware', ...(isByHardware ? [] : ['Counted'])),
  ];
  const padded = rows.map((row) => columns.map((_, at) => row.at(at) ?? ''));
  printLine(`\n${formatTable(columns, padded)}\n${wrap(HARDWARE_METHOD)}`);
}

function printFindings({ findings, roofline, isOwnModel }: KernelExplanation): void {
  const isNear = isOwnModel && roofline && isNearBound(roofline);
  if (findings.length === 0)
    return printLine(
      isNear ? '\nIt is near its bound: no change to its code could gain much.' : '\nNo findings.',
    );
  printLine('\nFindings, by the gain that the model derives');
  findings.forEach((finding, at) => {
    const gain = finding.gain.toFixed(finding.gain < 1.1 ? 2 : 1);
    printLine(
      `\n${wrap(`${placeName(finding)}: ${finding.title} (about ${gain} times as fast if mended)`, `${at + 1}. `)}`,
    );
    printLine(wrap(finding.evidence, '   '));
    printLine(wrap(finding.nextStep, '   Next: '));
  });
}

function printKernel(kernel: KernelExplanation, sources: Sources): void {
  const { name, step, durationNs, roofline, totals, problems, notCounted } = kernel;
  const heading = [
    step === name ? name : `${step} (${name})`,
    `${kernel.global.join('×')} work-items${kernel.local.length > 0 ? ` in groups of ${kernel.local.join('×')}` : ''}`,
    durationNs !== null && formatDuration(durationNs),
    roofline && describeBound(roofline),
  ];
  printLine(printable(heading.filter(Boolean).join(' · ')));
  for (const sentence of [...summaryOf(kernel), ...kernel.notes].filter(Boolean))
    printLine(wrap(sentence));
  if (totals) printLines(kernel, { ...totals, stalls: kernel.hardware?.stalls }, sources);
  printHardware(kernel);
  if (totals) printFindings(kernel);
  if (notCounted.length > 0) printLine('\nNot counted');
  for (const each of notCounted) printLine(wrap(`${placeName(each)}: ${each.what}.`, '  '));
  if (problems.length > 0) printLine(`\n${countOf(problems.length, 'problem')}`);
  else if (kernel.sampledGroups > 0)
    printLine(
      '\nNo problem was found: bounds were checked in every group, races and barriers in the sample.',
    );
  for (const each of problems)
    printLine(wrap(`${placeName(each)}: ${each.kind}: ${each.message}`, '  '));
}

export function printExplanation({ kernels }: Explanation, sources: Sources = {}): void {
  kernels.forEach((kernel, at) => {
    if (at > 0) printLine('\n');
    printKernel(kernel, sources);
  });
}
