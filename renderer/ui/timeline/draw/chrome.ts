/** What surrounds the commands: the axis, the grid, and the tracks' titles. */
import { formatDuration } from '#core/base/units.ts';
import { timeAxis } from '#core/timeline/axis.ts';
import type { TimeRange } from '#core/timeline/detail.ts';
import { GUTTER, type Track } from '../scene/layout.ts';
import { during, xOf, yOf, type Frame } from '../scene/scene.ts';
import { isHostTimed, orderNote, trackTitle } from '../scene/track-text.ts';
import type { Drawn } from './drawn.ts';
import { fitText, textWidth } from './fit-text.ts';
import type { Painter } from '../scene/painter.ts';

const TICK_SPACING = 110;
const INSET = 12;
const HOST_TIMING = 'host timing';

export function drawAxis(painter: Painter, frame: Frame, drawn: Drawn): void {
  const { plot, theme, range, offsetNs, width, height } = frame;
  const shown = { start: range.start - offsetNs, end: range.end - offsetNs };
  const { base, ticks } = timeAxis(shown, plot.width / TICK_SPACING);
  for (const { time, label } of ticks) {
    const x = Math.round(xOf(frame, time + offsetNs));
    painter.box({ x, y: plot.y, width: 1, height: plot.height }, { fill: theme.grid });
    if (plot.y === 0) continue;
    painter.box({ x, y: 6, width: 1, height: plot.y - 6 }, { fill: theme.borderStrong });
    if (x + 5 + textWidth(label, theme.font) > width) continue;
    painter.text(label, x + 5, plot.y / 2, { fill: theme.textMuted });
    drawn.ticks.push(label);
  }
  painter.box({ x: GUTTER - 1, y: 0, width: 1, height }, { fill: theme.border });
  if (plot.y === 0) return;
  painter.box({ x: 0, y: plot.y - 1, width, height: 1 }, { fill: theme.border });
  if (base === null) return;
  painter.text(base, GUTTER - 8, plot.y / 2, { fill: theme.text, align: 'end' });
  drawn.ticks.unshift(base);
}

export function drawTrackTitle(painter: Painter, frame: Frame, track: Track, drawn: Drawn): void {
  const { trace, theme, width, layout } = frame;
  const top = yOf(frame, track.top);
  const title = trackTitle(trace, track);
  const notes: string[] = [];
  drawn.tracks.push({ title, notes, lanes: track.lanes });
  if (track.kind === 'device')
    painter.box({ x: 0, y: top, width, height: track.height }, { fill: theme.chrome });
  painter.box({ x: 0, y: top + track.height - 1, width, height: 1 }, { fill: theme.border });

  // The title of a tall track stays in sight while its lanes scroll by.
  const twoLines = track.kind === 'queue' && !layout.compact;
  const block = Math.min(track.height, twoLines ? 48 : 32);
  const middle =
    Math.min(Math.max(top, frame.plot.y), top + track.height - block) + block / 2 - 0.5;
  const y = twoLines ? middle - 7 : middle;
  let room = (track.kind === 'device' ? width : GUTTER) - INSET - 8;

  if (track.kind === 'queue' && isHostTimed(trace, track.number)) {
    painter.text(HOST_TIMING, GUTTER - 8, y, { fill: theme.warning, align: 'end' });
    room -= textWidth(HOST_TIMING, theme.font) + 6;
    notes.push(HOST_TIMING);
  } else if (
    track.backlogHeight > 0 &&
    top >= frame.plot.y &&
    textWidth(title, theme.font) < room - 60
  ) {
    const chartMiddle = yOf(frame, track.lanesTop - track.backlogHeight / 2);
    painter.text('waiting', GUTTER - 8, chartMiddle, { fill: theme.textMuted, align: 'end' });
  }
  const style = { fill: track.kind === 'device' ? theme.textMuted : theme.text, bold: true };
  painter.text(fitText(title, room * 0.94, theme.font), INSET, y, style);
  if (!twoLines) return;
  const { text, disappointing } = orderNote(trace, frame.analysis, track.number);
  painter.text(text, INSET, y + 14, { fill: disappointing ? theme.warning : theme.textMuted });
  notes.push(text);
}

export function drawRange(painter: Painter, frame: Frame, range: TimeRange): void {
  const { plot, theme, height } = frame;
  if (range.end < frame.range.start || range.start > frame.range.end) return;
  const box = during(frame, { ...plot, y: 0, height }, range);
  painter.box(box, { fill: theme.accent, alpha: 0.1 });
  for (const x of [box.x, box.x + box.width - 1])
    painter.box({ ...box, x, width: 1 }, { fill: theme.accent });

  const label = formatDuration(Math.round(range.end - range.start), 4);
  const half = textWidth(label, theme.font) / 2 + 8;
  const middle = (Math.max(box.x, plot.x) + Math.min(box.x + box.width, frame.width)) / 2;
  const x = Math.max(plot.x + half, Math.min(frame.width - half, middle));
  painter.box(
    { x: x - half, y: 3, width: 2 * half, height: 17 },
    { fill: theme.accent, radius: 4 },
  );
  painter.text(label, x, 11.5, { fill: theme.onAccent, align: 'center', bold: true });
}
