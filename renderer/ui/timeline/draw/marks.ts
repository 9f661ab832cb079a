import { formatCount } from '#core/base/units.ts';
import { forEachBucket } from '#core/timeline/detail.ts';
import { firstFrom } from '#core/base/sorted-rows.ts';
import { COMMAND_STATUSES } from '#core/trace/model.ts';
import { during, xOf, yOf, type Frame } from '../scene/scene.ts';
import { MOST_SLICES, type Drawn, type DrawnSlice } from '../scene/drawn.ts';
import { fitText, textWidth } from './fit-text.ts';
import type { Box, Painter } from '../scene/painter.ts';

export const MARKS_HEIGHT = 16;
export const MARK_SIZE = 10;
const HATCH_PITCH = 8;

export function markBox(frame: Frame, marksTop: number, time: number): Box {
  const y = yOf(frame, marksTop + (MARKS_HEIGHT - MARK_SIZE) / 2);
  return { x: xOf(frame, time) - MARK_SIZE / 2, y, width: MARK_SIZE, height: MARK_SIZE };
}

/** A cross if failed, a ring if unfinished, else a diamond. */
function lookOf(
  { trace, theme }: Frame,
  { x, y, row }: DrawnSlice,
): { state: string; colour: string; outline: string } {
  switch (COMMAND_STATUSES[trace.commands.status[row]]) {
    case 'failed':
      return { state: 'failed', colour: theme.danger, outline: `M${x + 1} ${y + 1}l8 8m0 -8l-8 8` };
    case 'unfinished':
      return {
        state: 'unfinished',
        colour: theme.warning,
        outline: `M${x + 1} ${y + 5}a4 4 0 0 0 8 0a4 4 0 0 0 -8 0`,
      };
    case 'complete':
      return {
        state: 'no times',
        colour: theme.textMuted,
        outline: `M${x + 1} ${y + 5}l4 -4l4 4l-4 4z`,
      };
  }
}

/** The queue's commands that have no times. */
export function drawMarks(
  painter: Painter,
  frame: Frame,
  queue: number,
  marksTop: number,
  drawn: Drawn,
): void {
  const { trace, theme, range, nsPerPixel } = frame;
  const { layer, spans, commands } = frame.index.timeless;

  const marks: (DrawnSlice & { count: number })[] = [];
  const lane = layer.trackStarts[queue];
  forEachBucket(
    layer,
    spans,
    lane,
    range,
    MARK_SIZE * nsPerPixel,
    ({ start, count, longestRow }) => {
      const box = markBox(frame, marksTop, start);
      const last = marks.at(-1);
      if (last && box.x < last.x + MARK_SIZE / 2) last.count += count;
      else marks.push({ ...box, row: commands[longestRow], count, label: '', dimmed: false });
      drawn.commandCount += count;
    },
  );

  // Marks that stand close together share one label, which names the first of them.
  let crowd: typeof marks = [];
  marks.forEach((mark, at) => {
    const look = lookOf(frame, mark);
    painter.path(look.outline, { stroke: look.colour, lineWidth: 1.75 });
    if (drawn.marks.length < MOST_SLICES) drawn.marks.push(mark);
    crowd.push(mark);
    const after = (marks[at + 1]?.x ?? frame.width) - mark.x - MARK_SIZE - 8;
    if (after < 2 * MARK_SIZE && at + 1 < marks.length) return;

    const [first] = crowd;
    const { state, colour } = lookOf(frame, first);
    const others = crowd.reduce((sum, { count }) => sum + count, -1);
    const name = trace.names[trace.commands.name[first.row]];
    const text = `${name} · ${state}${others > 0 ? `, and ${formatCount(others)} more` : ''}`;
    // The last commands of a run that was stopped lie at the right edge, with room only before them.
    const before = first === marks[0] ? first.x - frame.plot.x - 8 : 0;
    const leading = after < textWidth(text, theme.font) && before > after;
    first.label = fitText(text, Math.max(0, leading ? before : after), theme.font);
    const x = leading ? first.x - 4 : mark.x + MARK_SIZE + 4;
    painter.text(first.label, x, mark.y + MARK_SIZE / 2, {
      fill: colour,
      align: leading ? 'end' : 'start',
    });
    crowd = [];
  });
}

/** Hatches the stretches between repeats, in which clscope restores buffers and times nothing. */
export function drawUntimed(painter: Painter, frame: Frame, drawn: Drawn): void {
  const { plot, range, theme } = frame;
  const { start, end } = frame.trace.hostCalls;
  const calls = frame.index.untimedCalls;
  const band = { ...plot, height: Math.min(plot.height, frame.layout.height - frame.scrollTop) };
  let at = firstFrom(calls, end, range.start);
  while (at < calls.length && start[calls[at]] < range.end) {
    const stretch = { start: start[calls[at]], end: end[calls[at]] };
    const box = during(frame, band, stretch);
    if (box.width >= 3) {
      let hatching = '';
      for (let y = 0; y < box.height + box.width; y += HATCH_PITCH) {
        hatching += `M${box.x} ${box.y + y}l${box.width} ${-box.width}`;
      }
      if (box.width < 2 * HATCH_PITCH) painter.box(box, { fill: theme.grid });
      else painter.clipped(box, () => painter.path(hatching, { stroke: theme.border }));
      drawn.untimedCount++;
    }
    at = firstFrom(calls, end, stretch.end + 3 * frame.nsPerPixel, at + 1);
  }
}
