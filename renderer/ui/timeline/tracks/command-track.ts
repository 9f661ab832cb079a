import { queueLabel, queueName } from '#core/analysis/commands.ts';
import { countOf, formatCount } from '#core/base/units.ts';
import { backlogReader } from '#core/timeline/backlog.ts';
import { bucketAt, positionsIn } from '#core/timeline/detail.ts';
import { nearestOnTrack, placeOf } from '#core/timeline/neighbours.ts';
import { laneCount } from '#core/trace/lanes.ts';
import type { CommandRow } from '#core/trace/model.ts';
import { drawTitle } from '../draw/chrome.ts';
import { textWidth } from '../draw/fit-text.ts';
import { drawMarks, MARK_SIZE, markBox, MARKS_HEIGHT } from '../draw/marks.ts';
import { drawSlices } from '../draw/slices.ts';
import { drawBacklog, drawChildren, drawWaiting } from '../draw/stages.ts';
import type { Drawn } from '../scene/drawn.ts';
import { isHostTimed, orderNote, queueFacts } from '../scene/facts.ts';
import type { Box, Painter } from '../scene/painter.ts';
import {
  during,
  GUTTER,
  laneBox,
  lanesInSight,
  timeAt,
  yOf,
  type Frame,
  type Hit,
  type LaneStack,
  type SpanTrack,
} from '../scene/scene.ts';
import type { Selection } from '../scene/selection.ts';
import { bucketUnder, REACH, stackLanes, type Place } from './lanes.ts';

/** A longer title leaves no room to name the chart of waiting commands. */
const SHORT_TITLE = 76;

export function drawCommands(painter: Painter, frame: Frame, lanes: LaneStack, drawn: Drawn): void {
  const { trace, coloring, layer, spans, staged, highlight } = frame;
  const { commands } = trace;
  drawn.commandCount += drawSlices(painter, frame, lanes, drawn.commands, {
    layer,
    lit: highlight?.commands,
    packed: spans,
    spans: commands,
    names: commands.name,
    ...coloring,
    drawAround(row, band, alpha) {
      if (staged) drawWaiting(painter, frame, row, band, alpha);
      drawChildren(painter, frame, row, band, alpha);
    },
  });
}

/** One queue's commands, with how many wait above them and those without times below. */
export class CommandTrack implements SpanTrack {
  readonly top: number;
  readonly height: number;
  private readonly lanes: LaneStack;
  private readonly isQueue: boolean;
  private readonly backlogHeight: number;
  private readonly marksTop: number | null;

  /** `queue` is one past the last for user events, which belong to none. */
  constructor(
    private readonly place: Place,
    private readonly queue: number,
  ) {
    const { trace, index, pitch, compact, staged } = place;
    this.isQueue = queue < trace.queues.length;
    const isRoomy = this.isQueue && !compact;
    const hasMarks = laneCount(index.timeless.layer, queue) > 0;
    const hasBacklog = isRoomy && !staged && index.backlog.peak[queue] > 0;
    this.backlogHeight = hasBacklog ? Math.min(20, Math.round(pitch * 0.6)) : 0;
    const { height, lanes } = stackLanes(place, queue, laneCount(staged ?? index.commands, queue), {
      above: this.backlogHeight,
      below: hasMarks ? MARKS_HEIGHT : 0,
      least: isRoomy ? 36 : undefined,
    });
    this.top = place.top;
    this.height = height;
    this.lanes = lanes;
    this.marksTop = hasMarks ? lanes.top + lanes.count * lanes.pitch : null;
  }

  drawTitle(painter: Painter, frame: Frame, drawn: Drawn): void {
    const { trace, analysis, theme } = frame;
    const { queue, isQueue, backlogHeight } = this;
    const text = isQueue ? queueName(trace, queue) : 'user events';
    const flag = isQueue && isHostTimed(trace, queue) ? 'host timing' : undefined;
    const note = isQueue && !this.place.compact ? orderNote(trace, analysis, queue) : undefined;
    drawTitle(painter, frame, this, { text, flag, note });
    const notes = [flag, note?.text].filter((each) => each !== undefined);
    drawn.tracks.push({ title: text, notes, lanes: this.lanes.count });

    const hasRoom = !flag && textWidth(text, theme.font) < SHORT_TITLE;
    if (backlogHeight === 0 || !hasRoom || this.top < frame.scrollTop) return;
    const middle = yOf(frame, this.lanes.top - backlogHeight / 2);
    painter.text('waiting', GUTTER - 8, middle, { fill: theme.textMuted, align: 'end' });
  }

  drawBehind(painter: Painter, frame: Frame): void {
    if (this.backlogHeight > 0) drawBacklog(painter, frame, this.lanes, this.backlogHeight);
  }

  draw(painter: Painter, frame: Frame, drawn: Drawn): void {
    drawCommands(painter, frame, this.lanes, drawn);
    if (this.marksTop !== null) drawMarks(painter, frame, this.queue, this.marksTop, drawn);
  }

  commandsInSight(frame: Frame): Uint32Array[] {
    const { layer, spans, range } = frame;
    const first = layer.trackStarts[this.queue];
    return lanesInSight(frame, this.lanes).map((lane) =>
      layer.rows.subarray(...positionsIn(layer, spans, first + lane, range)),
    );
  }

  hitAt(frame: Frame, x: number, top: number): Hit | null {
    const { trace, analysis, plot } = frame;
    if (x < plot.x) {
      if (!this.isQueue) return null;
      const facts = queueFacts(trace, analysis, this.queue);
      return { kind: 'facts', title: queueLabel(trace, this.queue), facts };
    }
    const time = timeAt(frame, x);
    if (this.marksTop !== null && top >= this.marksTop) return this.markAt(frame, time);
    if (top < this.lanes.top && this.backlogHeight > 0) return this.backlogAt(frame, time);
    const bucket = bucketUnder(frame, this.lanes, frame, time, top);
    return bucket && { kind: 'command', row: bucket.longestRow, count: bucket.count };
  }

  nearestTo(time: number): Selection | null {
    const { trace, index } = this.place;
    if (this.lanes.count === 0) return null;
    return {
      kind: 'command',
      row: nearestOnTrack(index.commands, trace.commands, this.queue, time),
    };
  }

  boxOf(frame: Frame, row: CommandRow): Box {
    const { trace, index, layer } = frame;
    const place = placeOf(trace, index, row);
    return Number.isNaN(trace.commands.start[row]) && this.marksTop !== null
      ? markBox(frame, this.marksTop, place.start)
      : during(frame, laneBox(frame, this.lanes, layer.lane[row]), place);
  }

  private markAt({ index, nsPerPixel }: Frame, time: number): Hit | null {
    const { layer, spans, commands } = index.timeless;
    const markNs = MARK_SIZE * nsPerPixel;
    const lane = layer.trackStarts[this.queue];
    const bucket = bucketAt(layer, spans, lane, time + markNs / 2, markNs, REACH * nsPerPixel);
    return bucket && { kind: 'command', row: commands[bucket.longestRow], count: bucket.count };
  }

  private backlogAt({ trace, index }: Frame, time: number): Hit | null {
    const { queued, submitted } = backlogReader(index.backlog, trace.commands, this.queue)(time);
    if (queued + submitted === 0) return null;
    return {
      kind: 'facts',
      title: `${countOf(queued + submitted, 'command')} waiting`,
      facts: [
        ['Queued, not yet submitted', formatCount(queued)],
        ['Submitted, not yet running', formatCount(submitted)],
        ['Most at any time', formatCount(index.backlog.peak[this.queue])],
      ],
    };
  }
}
