import { formatCount } from '#core/text/units.ts';
import { forEachBucket } from '#core/timeline/detail.ts';
import { firstFrom } from '#core/timeline/sorted-rows.ts';
import { COMMAND_STATUSES } from '#core/trace/model.ts';
import type { Track } from '../layout.ts';
import { during, MARK_SIZE, markBox, type Frame } from '../scene.ts';
import { MOST_SLICES, type Drawn, type DrawnSlice } from './drawn.ts';
import { fitText } from './fit-text.ts';
import type { Painter } from './painter.ts';

const HATCH_PITCH = 8;

/** Commands without times: a cross if failed, a ring if unfinished, else a diamond. */
export function drawMarks(painter: Painter, frame: Frame, track: Track, drawn: Drawn): void {
  const { trace, theme, range, nsPerPixel } = frame;
  const { layer, spans, commands } = frame.index.timeless;
  const { marksTop } = track;
  if (marksTop === null) return;

  const marks: (DrawnSlice & { count: number })[] = [];
  const lane = layer.trackStarts[track.number];
  forEachBucket(layer, spans, lane, range, MARK_SIZE * nsPerPixel, ({ start, count, longestRow }) => {
    const box = markBox(frame, marksTop, start);
    marks.push({ ...box, row: commands[longestRow], count, label: '', dimmed: false });
    drawn.commandCount += count;
  });

  marks.forEach((mark, at) => {
    const { x, y, row, count } = mark;
    const status = COMMAND_STATUSES[trace.commands.status[row]];
    const { outline, stroke } = {
      failed: { outline: `M${x + 1} ${y + 1}l8 8m0 -8l-8 8`, stroke: theme.danger },
      unfinished: { outline: `M${x + 1} ${y + 5}a4 4 0 0 0 8 0a4 4 0 0 0 -8 0`, stroke: theme.warning },
      complete: { outline: `M${x + 1} ${y + 5}l4 -4l4 4l-4 4z`, stroke: theme.textMuted },
    }[status];
    painter.path(outline, { stroke, lineWidth: 1.75 });

    const others = count > 1 ? ` and ${formatCount(count - 1)} more` : '';
    const text = `${trace.names[trace.commands.name[row]]}${others} · ${status === 'complete' ? 'no times' : status}`;
    const after = (marks[at + 1]?.x ?? frame.width) - x - MARK_SIZE - 8;
    const before = x - (at > 0 ? Infinity : frame.plot.x) - 8;
    // The last commands of a run that was stopped lie at the right edge, with room only before them.
    const leading = after < 80 && before > after;
    mark.label = fitText(text, Math.max(0, leading ? before : after), theme.font);
    const align = leading ? 'end' : 'start';
    painter.text(mark.label, leading ? x - 4 : x + MARK_SIZE + 4, y + MARK_SIZE / 2, { fill: stroke, align });
    if (drawn.marks.length < MOST_SLICES) drawn.marks.push(mark);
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
