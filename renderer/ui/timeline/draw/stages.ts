import { interpolateRgb } from 'd3';
import { backlogReader } from '#core/timeline/backlog.ts';
import { stagesOf } from '#core/timeline/stages.ts';
import type { CommandRow } from '#core/trace/model.ts';
import type { Theme } from '../../styles/theme.ts';
import { commandBox, during, xOf, yOf, type Frame, type LaneStack } from '../scene/scene.ts';
import type { Box, Painter } from '../scene/painter.ts';

const STAGE_ALPHA = { queued: 0.24, submitted: 0.48 };
const BACKLOG_STEP = 2;
const BACKLOG_GAP = 1;

/** How a stage of waiting looks on the surface, for legends. */
export function stageColor(theme: Theme, stage: keyof typeof STAGE_ALPHA): string {
  return interpolateRgb(theme.surface, theme.accent)(STAGE_ALPHA[stage]);
}

function drawWaitingBars(
  painter: Painter,
  frame: Frame,
  row: CommandRow,
  band: Box,
  alpha: number,
): void {
  for (const stage of stagesOf(frame.trace.commands, row)) {
    if (stage.name !== 'queued' && stage.name !== 'submitted') continue;
    const ink = { fill: frame.theme.accent, alpha: alpha * STAGE_ALPHA[stage.name] };
    if (stage.end > stage.start) painter.box(during(frame, band, stage), ink);
  }
}

/** A command's queued and submitted stages, ahead of it in a lane that has room for them. */
export function drawWaiting(
  painter: Painter,
  frame: Frame,
  row: CommandRow,
  band: Box,
  alpha: number,
): void {
  const inset = Math.floor(band.height / 4);
  drawWaitingBars(
    painter,
    frame,
    row,
    { ...band, y: band.y + inset, height: band.height - 2 * inset },
    alpha,
  );
}

/** The same for one command, as a rule along the foot of its lane, over whatever ran meanwhile. */
export function drawWhisker(painter: Painter, frame: Frame, row: CommandRow): void {
  const { y, height } = commandBox(frame, row);
  const band = { ...frame.plot, y: y + height - 4, height: 4 };
  for (const stage of stagesOf(frame.trace.commands, row)) {
    if (stage.name !== 'queued' && stage.name !== 'submitted') continue;
    const box = during(frame, band, stage);
    painter.box({ ...box, y: box.y - 1, height: 6 }, { fill: frame.theme.surface });
    painter.box({ ...box, y: box.y - 3, width: 1, height: 8 }, { fill: frame.theme.accent });
  }
  drawWaitingBars(painter, frame, row, band, 1 / STAGE_ALPHA.submitted);
}

/** The time after a kernel's end for which the kernels that it enqueued still ran. */
export function drawChildren(
  painter: Painter,
  frame: Frame,
  row: CommandRow,
  band: Box,
  alpha: number,
): void {
  const { end, complete } = frame.trace.commands;
  const { fills, styleOf } = frame.coloring;
  if (!(complete[row] - end[row] >= frame.nsPerPixel)) return;
  const box = during(frame, band, { start: end[row], end: complete[row] });
  painter.box(box, { fill: fills[styleOf(row)], alpha: 0.4 * alpha });
  if (box.width < 60 || box.height < 13) return;
  painter.text('children', box.x + 5, box.y + box.height / 2, { fill: frame.theme.text, alpha });
}

/** How many of the queue's commands wait, over time: submitted below, queued stacked on top. */
export function drawBacklog(painter: Painter, frame: Frame, lanes: LaneStack, room: number): void {
  const { index, trace, range, theme } = frame;
  const stepNs = BACKLOG_STEP * frame.nsPerPixel;
  const waitingAt = backlogReader(index.backlog, trace.commands, lanes.number, stepNs);
  const peak = index.backlog.peak[lanes.number];
  const floor = yOf(frame, lanes.top) - BACKLOG_GAP;
  // By square root, so that one waiting command still shows beside a peak of thousands.
  const heightOf = (count: number): number =>
    count <= 0 ? 0 : Math.max(2, Math.round((room - BACKLOG_GAP) * Math.sqrt(count / peak)));

  const start = `M${frame.plot.x - BACKLOG_STEP} ${floor}`;
  const all = { outline: start, height: 0 };
  const submitted = { outline: start, height: 0 };
  const rise = (area: typeof all, x: number, height: number): void => {
    if (height !== area.height) area.outline += `H${x}V${floor - height}`;
    area.height = height;
  };
  for (let step = Math.floor(range.start / stepNs); step * stepNs < range.end; step++) {
    const waiting = waitingAt((step + 0.5) * stepNs);
    const x = Math.round(xOf(frame, step * stepNs));
    rise(all, x, heightOf(waiting.queued + waiting.submitted));
    rise(submitted, x, heightOf(waiting.submitted));
  }
  const end = `H${frame.width}V${floor}Z`;
  const overAll = (STAGE_ALPHA.submitted - STAGE_ALPHA.queued) / (1 - STAGE_ALPHA.queued);
  painter.path(all.outline + end, { fill: theme.accent, alpha: STAGE_ALPHA.queued });
  painter.path(submitted.outline + end, { fill: theme.accent, alpha: overAll });
}
