import { firstFrom } from '#core/base/sorted-rows.ts';
import { listAt, NONE, type CommandRow } from '#core/trace/model.ts';
import { callBox, commandBox, type Frame, type Track } from '../scene/scene.ts';
import type { Drawn } from '../scene/drawn.ts';
import type { Box, Ink, Painter } from '../scene/painter.ts';

/** More arrows than this hide the commands, and tell nothing. */
const MOST_LINKS = 120;
const HEAD = 5;

type Link = Drawn['links'][number];

function middleOf({ y, height }: Box): number {
  return y + height / 2;
}

function arrow(painter: Painter, { plot }: Frame, from: Box, to: Box, ink: Ink): void {
  const [x0, y0, x1, y1] = [from.x + from.width, middleOf(from), to.x, middleOf(to)];
  if (Math.max(x0, x1) < plot.x || Math.min(x0, x1) > plot.x + plot.width) return;
  if (y0 === y1 && Math.abs(x1 - x0) < 2 * HEAD) return;
  const bend = Math.max(12, Math.min(60, (x1 - x0) / 2));
  // Within one lane, the arrow arches over the commands in between.
  const lift = y0 === y1 ? Math.min((x1 - x0) / 4, from.height) : 0;
  painter.path(
    `M${x0} ${y0}C${x0 + bend} ${y0 - lift} ${x1 - HEAD - bend} ${y1 - lift} ${x1 - HEAD} ${y1}`,
    ink,
  );
  painter.path(`M${x1} ${y1}l${-HEAD - 1} -3v6z`, { fill: ink.stroke, alpha: ink.alpha });
}

function drawArrows(painter: Painter, frame: Frame, links: Link[], ink: Ink, drawn: Drawn): void {
  for (const link of links) {
    arrow(painter, frame, commandBox(frame, link.from), commandBox(frame, link.to), ink);
    drawn.links.push(link);
  }
}

function waitsOf(frame: Frame, to: CommandRow): Link[] {
  const waits = listAt(frame.trace.commands.waitsFor, to).subarray(0, MOST_LINKS + 1);
  return Array.from(waits, (from) => ({ kind: 'dependency', from, to }));
}

/** The wait lists of all the commands of these tracks that are in sight, once they are few enough. */
export function drawDependencies(
  painter: Painter,
  frame: Frame,
  tracks: Track[],
  drawn: Drawn,
): void {
  const { index } = frame;
  const rows: CommandRow[] = [];
  for (const track of tracks) {
    const lists = track.commandsInSight?.(frame) ?? [];
    if (rows.length + lists.reduce((sum, list) => sum + list.length, 0) > 2 * MOST_LINKS) return;
    for (const list of lists) rows.push(...list);
  }
  if (index.timeless.commands.length <= MOST_LINKS) rows.push(...index.timeless.commands);
  const links = rows.flatMap((row) => waitsOf(frame, row));
  const ink = { stroke: frame.theme.textMuted, alpha: frame.highlight ? 0.15 : 0.55 };
  if (links.length <= MOST_LINKS) drawArrows(painter, frame, links, ink, drawn);
}

/** One command's wait list, and the commands known to wait for it. */
export function drawTies(
  painter: Painter,
  frame: Frame,
  row: CommandRow,
  dependents: CommandRow[],
  drawn: Drawn,
): void {
  const after = dependents
    .slice(0, MOST_LINKS)
    .map((to): Link => ({ kind: 'dependency', from: row, to }));
  const ink = { stroke: frame.theme.text, lineWidth: 1.4 };
  drawArrows(painter, frame, [...waitsOf(frame, row), ...after], ink, drawn);
}

/** From a host call to the command that it enqueued, or to those that it waited for. */
export function drawCallLinks(painter: Painter, frame: Frame, call: number, drawn: Drawn): void {
  const { command, waitsFor } = frame.trace.hostCalls;
  const host = callBox(frame, call);
  const ink = { stroke: frame.theme.accent, dashed: true, lineWidth: 1.2 };
  const join = (row: CommandRow, hostX: number, edge: 0 | 1): void => {
    const box = commandBox(frame, row);
    const [x, top] = [box.x + edge * box.width, host.y + host.height];
    const middle = (top + box.y) / 2;
    painter.path(`M${hostX} ${top}C${hostX} ${middle} ${x} ${middle} ${x} ${box.y}`, ink);
    drawn.links.push({ kind: 'call', from: call, to: row });
  };
  if (command[call] !== NONE) join(command[call], host.x, 0);
  for (const row of listAt(waitsFor, call).subarray(0, MOST_LINKS))
    join(row, host.x + host.width, 1);
}

export function drawCriticalPath(
  painter: Painter,
  frame: Frame,
  rows: Uint32Array,
  drawn: Drawn,
): void {
  const { start } = frame.trace.commands;
  const first = Math.max(1, firstFrom(rows, start, frame.range.start));
  const last = Math.min(rows.length - 1, firstFrom(rows, start, frame.range.end));
  if (last - first > MOST_LINKS) return;
  const links: Link[] = [];
  for (let at = first; at <= last; at++)
    links.push({ kind: 'critical-path', from: rows[at - 1], to: rows[at] });
  drawArrows(painter, frame, links, { stroke: frame.theme.accent, lineWidth: 2 }, drawn);
}

/** Both commands of a hazard are outlined, and joined by a line without a head: nothing orders them. */
export function drawHazards(painter: Painter, frame: Frame, drawn: Drawn): void {
  const ink = { stroke: frame.theme.danger, lineWidth: 1.5, dashed: true };
  const outlined = new Set<CommandRow>();
  for (const { rows } of frame.analysis?.hazards.slice(0, MOST_LINKS) ?? []) {
    const [a, b] = rows.map((row) => commandBox(frame, row)).sort((a, b) => a.x - b.x);
    if (a.x > frame.width || Math.max(a.x + a.width, b.x + b.width) < frame.plot.x) continue;
    const from = Math.min(a.x + a.width, b.x);
    painter.path(`M${from} ${middleOf(a)}L${b.x} ${middleOf(b)}`, ink);
    for (const row of rows) outlined.add(row);
    drawn.links.push({ kind: 'hazard', from: rows[0], to: rows[1] });
  }
  for (const row of outlined)
    painter.box(commandBox(frame, row), { ...ink, lineWidth: 2, radius: 3 });
}
