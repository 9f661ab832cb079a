import { countOf, formatDuration } from '../../base/units.ts';
import type { Trace, WorkGroupTimes } from '../../trace/model.ts';
import { ORDER_ONLY, titleOfClock, type Method } from './clocks.ts';
import {
  measuredLaunches,
  nameOfGroup,
  withheldMaps,
  type MeasuredLaunch,
} from '../../analysis/work-groups/launch.ts';
import { upperBoundNote } from '../../analysis/work-groups/credibility.ts';
import { layOutGroups } from './map-layout.ts';
import { Shade, shadeCells, shadeGroups, ShadePyramid, type Interval } from './shades.ts';
import { summariseGroups } from '../../analysis/work-groups/summary.ts';

const METHOD_TITLES = new Map<string, string>([
  ['in-body', 'in the kernel’s body'],
  ['wrapper', 'around a call of the kernel'],
  ['serial-wrapper', 'around a call of the kernel, one group at a time'],
] satisfies [Method, string][]);

export const ORDER_ONLY_NOTE =
  'No clock could be read inside this kernel on this device. Shown is only the order in which the groups started, not their times.';

export const NO_PATTERN_NOTE =
  'The differences between groups did not repeat from run to run, so they may be noise.';

/** How the times were taken, and what that does to them. */
export function describeMethod(times: WorkGroupTimes): string {
  const { clock, method, runs } = times;
  const where = method === undefined ? '' : ` ${METHOD_TITLES.get(method) ?? method}`;
  if (clock === ORDER_ONLY) return `Counted with an atomic${where}.`;
  const combined = runs === undefined ? '' : `; each group’s least of ${countOf(runs, 'run')}`;
  const sentences = [`Read from ${titleOfClock(clock)}${where}${combined}.`, upperBoundNote(times)];
  return sentences.filter(Boolean).join(' ');
}

const RAMP = '·░▒▓█';
const MOST_COLUMNS = 64;
const MOST_ROWS = 20;

function textMap(times: WorkGroupTimes, values: Float64Array, domain: Interval): string[] {
  const layout = layOutGroups(times.shape, { axis: 2, at: null }, values);
  const pyramid = new ShadePyramid(shadeCells(layout, shadeGroups(values, domain, null)));
  const levelFor = (size: number, most: number) => Math.max(0, Math.ceil(Math.log2(size / most)));
  const { columns, rows, shades } = pyramid.level(
    levelFor(layout.columns, MOST_COLUMNS),
    levelFor(layout.rows, MOST_ROWS),
  );
  const repeat = columns * 2 <= MOST_COLUMNS ? 2 : 1;
  const glyph = (shade: number) =>
    (shade < Shade.lowest ? ' ' : RAMP[Math.floor((shade * RAMP.length) / 256)]).repeat(repeat);
  return Array.from({ length: rows }, (_, row) =>
    Array.from(shades.subarray(row * columns, (row + 1) * columns), glyph).join(''),
  );
}

function describeLaunch(launch: MeasuredLaunch): string[] {
  const { times, name, local, dimensions } = launch;
  const summary = summariseGroups(times);
  const lines = summary
    ? [
        ...textMap(times, times.duration, [summary.minNs, summary.maxNs]),
        `${formatDuration(summary.minNs)} ${RAMP} ${formatDuration(summary.maxNs)}`,
        summary.repeats
          ? `Group ${nameOfGroup(launch, summary.slowest[0])} is the slowest; the mean is ${formatDuration(summary.meanNs)}.`
          : `The mean is ${formatDuration(summary.meanNs)}. ${NO_PATTERN_NOTE}`,
      ]
    : [
        ...textMap(times, times.start, [0, times.start.length]),
        `first ${RAMP} last`,
        ORDER_ONLY_NOTE,
      ];
  lines.push(describeMethod(times));
  if (times.timedToPlain !== undefined) {
    lines.push(`The timed copy took ${times.timedToPlain.toFixed(2)} of the plain kernel’s time.`);
  }
  const shape = times.shape.slice(0, dimensions).join(' × ');
  const heading = `Work-groups of ${name}: ${shape}${local ? `, each ${local.join(' × ')}` : ''}`;
  return [heading, ...lines.map((line) => `  ${line}`)];
}

/** For the terminal: a small map of each measured launch, with a blank line between two. */
export function describeWorkGroups(trace: Trace): string[] {
  return [
    ...measuredLaunches(trace).map(describeLaunch),
    ...withheldMaps(trace).map((why) => [why]),
  ]
    .flatMap((lines) => ['', ...lines])
    .slice(1);
}
