import { groups } from 'd3';
import stringWidth from 'string-width';
import { doneAt, ownerOf, processLabel, queueName } from '#core/analysis/commands.ts';
import type { Analysis } from '#core/analysis/model.ts';
import { shortened } from '#core/base/shorten.ts';
import { countOf, formatDuration } from '#core/base/units.ts';
import {
  COMMAND_TYPES,
  type CommandType,
  isSynchronisation,
  NONE,
  type Trace,
} from '#core/trace/model.ts';
import { printable } from '../support/print.ts';
import { reportWidth } from './layout.ts';

const MAX_QUEUES = 12;
/** The same for every trace, so that two timelines line up. */
const LABEL_WIDTH = 10;

const MARKS: { glyph: string; label: string; types: CommandType[] }[] = [
  { glyph: '█', label: 'kernel', types: ['kernel'] },
  { glyph: '▲', label: 'upload', types: ['write'] },
  { glyph: '▼', label: 'download', types: ['read'] },
  { glyph: '▒', label: 'copy, fill', types: ['copy', 'fill', 'migrate'] },
  { glyph: '◆', label: 'map', types: ['map', 'unmap'] },
  { glyph: '░', label: 'other', types: ['other'] },
];
const MARK_OF_TYPE = COMMAND_TYPES.map((type) =>
  MARKS.findIndex(({ types }) => types.includes(type)),
);
const SPARSE = { glyph: '·', label: 'mostly idle' };

/** For each queue shown, column and mark: how much of the column such commands fill. */
function fillColumns(trace: Trace, startNs: number, columnNs: number, columns: number) {
  const { commands } = trace;
  const fills = trace.queues
    .slice(0, MAX_QUEUES)
    .map(() => new Float64Array(columns * MARKS.length));
  for (let row = 0; row < commands.count; row++) {
    const queue = commands.queue[row];
    if (queue === NONE || queue >= MAX_QUEUES || isSynchronisation(commands.type[row])) continue;
    const from = (commands.start[row] - startNs) / columnNs;
    const to = (doneAt(commands, row) - startNs) / columnNs;
    for (let column = Math.floor(from); column < to && column < columns; column++)
      fills[queue][column * MARKS.length + MARK_OF_TYPE[commands.type[row]]] +=
        Math.min(to, column + 1) - Math.max(from, column);
  }
  return fills;
}

function glyphOf(fills: Float64Array): string {
  const total = fills.reduce((sum, fill) => sum + fill);
  if (total === 0) return ' ';
  return total < 1 / 3 ? SPARSE.glyph : MARKS[fills.indexOf(Math.max(...fills))].glyph;
}

/** A line for each queue. A column shows the kind of command that fills most of it. */
export function textTimeline(
  trace: Trace,
  { startNs, elapsedNs }: Analysis,
  spanNs = elapsedNs,
): string[] {
  if (startNs === null || !spanNs || trace.queues.length === 0) return [];
  const labels = trace.queues
    .slice(0, MAX_QUEUES)
    .map((_, queue) => shortened(printable(queueName(trace, queue)), LABEL_WIDTH));
  const columns = reportWidth() - LABEL_WIDTH - 3;
  const tracks = fillColumns(trace, startNs, spanNs / columns, columns).map((fills) =>
    Array.from({ length: columns }, (_, column) =>
      glyphOf(fills.subarray(column * MARKS.length, (column + 1) * MARKS.length)),
    ).join(''),
  );
  const margin = ' '.repeat(LABEL_WIDTH + 1);
  const legend = [...MARKS, SPARSE]
    .filter(({ glyph }) => tracks.some((track) => track.includes(glyph)))
    .map(({ glyph, label }) => `${glyph} ${label}`);
  const hidden = trace.queues.length - tracks.length;
  if (hidden > 0) legend.push(`(${countOf(hidden, 'more queue')} not drawn)`);
  const byProcess = groups(tracks.keys(), (queue) => ownerOf(trace, trace.queues[queue]));
  return [
    ...byProcess.flatMap(([process, queues]) => [
      ...(process ? [shortened(printable(processLabel(process)), reportWidth())] : []),
      ...queues.map(
        (queue) => `${labels[queue]}${margin.slice(stringWidth(labels[queue]))}│${tracks[queue]}│`,
      ),
    ]),
    `${margin}0${formatDuration(spanNs).padStart(columns + 1)}`,
    margin + legend.join('   '),
  ];
}
