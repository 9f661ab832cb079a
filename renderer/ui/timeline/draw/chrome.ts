/** What surrounds the commands: the axis, the grid, and the tracks' titles. */
import { formatDuration } from '#core/base/units.ts';
import { timeAxis } from '#core/timeline/axis.ts';
import type { TimeRange } from '#core/timeline/detail.ts';
import { during, GUTTER, xOf, yOf, type Frame, type Track } from '../scene/scene.ts';
import type { Drawn } from '../scene/drawn.ts';
import { fitText, textWidth } from './fit-text.ts';
import type { Painter } from '../scene/painter.ts';

const TICK_SPACING = 110;
const INSET = 12;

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

interface Title {
  text: string;
  fill?: string;
  /** Where it may run on past the gutter. */
  width?: number;
  indent?: number;
  /** A warning at the end of the line. */
  flag?: string;
  /** A second line. */
  note?: { text: string; disappointing: boolean };
}

export function drawTitle(painter: Painter, frame: Frame, track: Track, title: Title): void {
  const { theme, plot } = frame;
  const { text, fill = theme.text, width = GUTTER, indent = 0, flag, note } = title;
  const top = yOf(frame, track.top);
  const rule = { x: 0, y: top + track.height - 1, width: frame.width, height: 1 };
  painter.box(rule, { fill: theme.border });

  // The title of a tall track stays in sight while its lanes scroll by.
  const block = Math.min(track.height, note ? 48 : 32);
  const middle = Math.min(Math.max(top, plot.y), top + track.height - block) + block / 2 - 0.5;
  const y = note ? middle - 7 : middle;
  const room = width - INSET - indent - 8 - (flag ? textWidth(flag, theme.font) + 6 : 0);
  painter.text(fitText(text, room * 0.94, theme.font), INSET + indent, y, { fill, bold: true });
  if (flag) painter.text(flag, width - 8, y, { fill: theme.warning, align: 'end' });
  if (note)
    painter.text(note.text, INSET, y + 14, {
      fill: note.disappointing ? theme.warning : theme.textMuted,
    });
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
