import type { TimeRange } from '#core/timeline/detail.ts';
import { NONE } from '#core/trace/model.ts';
import { callBox, commandBox, tracksBetween, type Frame, type Hit } from '../scene/scene.ts';
import { drawAxis, drawRange } from './chrome.ts';
import type { Drawn } from '../scene/drawn.ts';
import {
  drawCallLinks,
  drawCriticalPath,
  drawDependencies,
  drawHazards,
  drawTies,
} from './links.ts';
import { drawUntimed } from './marks.ts';
import type { Box, Painter } from '../scene/painter.ts';
import { drawWhisker } from './stages.ts';

export interface Pointing {
  hit: Hit | null;
  /** The range that is being dragged out. */
  draft: TimeRange | null;
}

/** More selected commands than this are only lit. */
const MOST_OUTLINED = 32;

export const NOT_POINTING: Pointing = { hit: null, draft: null };

export function drawTimeline(painter: Painter, frame: Frame, { hit, draft }: Pointing): Drawn {
  const { plot, range, width, height, scrollTop, selection, analysis } = frame;
  const drawn: Drawn = {
    range,
    plot,
    commandCount: 0,
    commands: [],
    calls: [],
    phases: [],
    marks: [],
    links: [],
    tracks: [],
    names: [],
    ticks: [],
    untimedCount: 0,
  };
  const tracks = tracksBetween(frame.layout, scrollTop, scrollTop + plot.height);

  painter.box({ x: 0, y: 0, width, height }, { fill: frame.theme.surface });
  drawAxis(painter, frame, drawn);
  painter.clipped(plot, () => drawUntimed(painter, frame, drawn));
  painter.clipped({ ...plot, x: 0, width }, () => {
    for (const track of tracks) track.drawTitle(painter, frame, drawn);
  });
  painter.clipped(plot, () => {
    for (const track of tracks) track.drawBehind?.(painter, frame);
    if (frame.arrows) drawDependencies(painter, frame, tracks, drawn);
    for (const track of tracks) track.draw?.(painter, frame, drawn);
    if (frame.criticalPath && analysis)
      drawCriticalPath(painter, frame, analysis.criticalPath.rows, drawn);
    drawHazards(painter, frame, drawn);
    drawSelection(painter, frame, drawn);
    if (hit) drawHit(painter, frame, hit, drawn);
  });
  const selectedRange = draft ?? (selection?.kind === 'range' ? selection.range : null);
  if (selectedRange)
    painter.clipped({ ...plot, y: 0, height }, () => drawRange(painter, frame, selectedRange));
  return drawn;
}

function outline(painter: Painter, frame: Frame, box: Box, lineWidth: number): void {
  const around = { x: box.x - 1, y: box.y - 1, width: box.width + 2, height: box.height + 2 };
  painter.box(around, { stroke: frame.theme.text, lineWidth, radius: 3 });
}

function drawHit(painter: Painter, frame: Frame, hit: Hit, drawn: Drawn): void {
  if (hit.kind === 'call') {
    drawCallLinks(painter, frame, hit.call, drawn);
    outline(painter, frame, callBox(frame, hit.call), 1);
  } else if (hit.kind === 'command') {
    if (!frame.staged) drawWhisker(painter, frame, hit.row);
    drawTies(painter, frame, hit.row, [], drawn);
    outline(painter, frame, commandBox(frame, hit.row), 1);
  }
}

function drawSelection(painter: Painter, frame: Frame, drawn: Drawn): void {
  const { selection, ties } = frame;
  if (selection?.kind === 'call') {
    drawCallLinks(painter, frame, selection.call, drawn);
    outline(painter, frame, callBox(frame, selection.call), 2);
  } else if (selection?.kind === 'commands' && selection.rows.length <= MOST_OUTLINED) {
    for (const row of selection.rows) outline(painter, frame, commandBox(frame, row), 1);
  } else if (selection?.kind === 'command' && ties) {
    if (!frame.staged) drawWhisker(painter, frame, selection.row);
    if (ties.call !== NONE) drawCallLinks(painter, frame, ties.call, drawn);
    drawTies(painter, frame, selection.row, ties.dependents, drawn);
    outline(painter, frame, commandBox(frame, selection.row), 2);
  }
}
