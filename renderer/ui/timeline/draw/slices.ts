import { rgb } from 'd3';
import { formatDuration } from '#core/base/units.ts';
import { forEachBucket, positionsIn, type Bucket, type Layer } from '#core/timeline/detail.ts';
import { WAITING_CALLS } from '#core/timeline/index.ts';
import type { Spans } from '#core/trace/lanes.ts';
import { StatusCode } from '#core/trace/model.ts';
import type { Theme } from '../../styles/theme.ts';
import type { Track } from '../scene/layout.ts';
import { laneBox, lanesInSight, xOf, type Frame } from '../scene/scene.ts';
import { MOST_SLICES, type Drawn } from './drawn.ts';
import { fitText, textWidth } from './fit-text.ts';
import type { Box, Painter } from '../scene/painter.ts';
import { drawChildren, drawWaiting } from './stages.ts';

/** Narrower slices have no label, and go into the lane's strip of pixels. */
const LABELLED_WIDTH = 26;
const LABELLED_HEIGHT = 13;
const LABEL_INSET = 5;
const TWO_LINE_HEIGHT = 32;
/** With this many pixels for each span in sight, thin ones can afford to be drawn boldly. */
const SPARSE_PIXELS = 12;
const DIMMED = 0.22;
/** A merged pixel is at full strength if its longest span is this many times the others' mean. */
const OUTLIER = 8;

const packedColours = new Map<string, number>();

/** RGB as the low three bytes of a pixel. */
function packed(colour: string): number {
  let bits = packedColours.get(colour);
  if (bits === undefined) {
    const { r, g, b } = rgb(colour);
    packedColours.set(colour, (bits = r | (g << 8) | (b << 16)));
  }
  return bits;
}

/** A pixel is paler the more of its time is idle, but never too pale to see. */
function strengthOf({ count, busyNs, longestNs, start, end }: Bucket, nsPerPixel: number): number {
  if (count > 2 && longestNs * (count - 1) >= OUTLIER * (busyNs - longestNs)) return 1;
  const busy = Math.round((4 * busyNs) / Math.max(nsPerPixel, end - start)) / 4;
  return count > 2 ? 0.5 + 0.35 * busy : 0.65 + 0.35 * busy;
}

interface Look {
  spans: Spans;
  names: Uint32Array;
  /** Indexed by what `styleOf` gives. */
  fills: string[];
  labels: string[];
  styleOf(row: number): number;
}

function commandLook({ trace: { commands }, theme }: Frame): Look {
  const failed = theme.typeColors.length;
  return {
    spans: commands,
    names: commands.name,
    fills: [...theme.typeColors, theme.danger],
    labels: [...theme.typeLabelColors, theme.surface],
    styleOf: (row) => (commands.status[row] === StatusCode.failed ? failed : commands.type[row]),
  };
}

export function hostWaitingColor(theme: Theme): string {
  return theme.dark ? theme.borderStrong : theme.border;
}

function callLook({ trace: { hostCalls }, theme }: Frame): Look {
  return {
    spans: hostCalls,
    names: hostCalls.name,
    fills: [theme.textFaint, hostWaitingColor(theme)],
    labels: [theme.dark ? '#ffffff' : theme.text, theme.text],
    styleOf: (call) => (WAITING_CALLS >> hostCalls.kind[call]) & 1,
  };
}

/** Draws the lanes of tracks. One costs an image and a few boxes, however many spans it holds. */
export class SliceDrawer {
  private readonly pixels: Uint32Array<ArrayBuffer>;
  private readonly longestAt: Float32Array;

  constructor(
    private readonly painter: Painter,
    private readonly frame: Frame,
    private readonly drawn: Drawn,
  ) {
    this.pixels = new Uint32Array(Math.ceil(frame.plot.width * painter.ratio));
    this.longestAt = new Float32Array(this.pixels.length);
  }

  drawTrack(track: Track): void {
    const { frame } = this;
    const { highlight } = frame;
    const isHost = track.kind === 'thread';
    const look = isHost ? callLook(frame) : commandLook(frame);
    for (const lane of lanesInSight(frame, track)) {
      this.drawLane(
        isHost ? frame.index.calls : frame.layer,
        look,
        track,
        lane,
        highlight !== null,
      );
      if (highlight)
        this.drawLane(isHost ? highlight.calls : highlight.commands, look, track, lane, false);
    }
  }

  private drawLane(layer: Layer, look: Look, track: Track, lane: number, dimmed: boolean): void {
    const { painter, frame, drawn, pixels, longestAt } = this;
    const isHost = track.kind === 'thread';
    const staged = frame.staged && !isHost;
    const spans = staged ? frame.spans : look.spans;
    const number = layer.trackStarts[track.number] + lane;
    const band = laneBox(frame, track, lane);
    const alpha = dimmed ? DIMMED : 1;
    const colours = look.fills.map(packed);
    const slices = isHost ? drawn.calls : drawn.commands;
    const toPixel = (x: number): number => Math.round((x - band.x) * painter.ratio);
    const [first, last] = positionsIn(layer, spans, number, frame.range);
    const isSparse = (last - first) * SPARSE_PIXELS < band.width;
    let stripUsed = false;

    forEachBucket(layer, spans, number, frame.range, frame.nsPerPixel, (bucket) => {
      const row = bucket.longestRow;
      const alone = bucket.count === 1;
      const style = look.styleOf(row);
      const left = xOf(frame, alone ? look.spans.start[row] : bucket.start);
      const right = xOf(frame, bucket.end);
      let label = '';
      if (layer === frame.layer) drawn.commandCount += bucket.count;
      if (staged && alone) drawWaiting(painter, frame, row, band, alpha);
      if (!isHost && alone) drawChildren(painter, frame, row, band, alpha);

      if (right - left >= LABELLED_WIDTH) {
        const box = { ...band, x: left, width: right - left - 1 };
        painter.box(box, { fill: look.fills[style], alpha, radius: band.height > 8 ? 2 : 0 });
        label = this.drawLabel(look, row, box, dimmed);
      } else {
        const from = toPixel(left);
        const gap = right - left > 4 ? 1 : 0;
        const to = Math.min(
          pixels.length,
          Math.max(toPixel(right) - gap, toPixel(left + (isSparse ? 2 : 1))),
        );
        const strength = isSparse ? 1 : strengthOf(bucket, frame.nsPerPixel);
        const colour = colours[style] | ((255 * alpha * strength) << 24);
        for (let pixel = Math.max(0, from); pixel < to; pixel++) {
          if (pixels[pixel] !== 0 && longestAt[pixel] > bucket.longestNs) continue;
          pixels[pixel] = colour;
          longestAt[pixel] = bucket.longestNs;
        }
        stripUsed = true;
      }
      if (alone && slices.length < MOST_SLICES) {
        const { y, height } = band;
        slices.push({ x: left, y, width: Math.max(1, right - left), height, row, label, dimmed });
      }
    });

    if (!stripUsed) return;
    painter.strip(new Uint8ClampedArray(pixels.buffer), band);
    pixels.fill(0);
  }

  /** The label keeps to the part of the slice that is in sight. */
  private drawLabel(look: Look, row: number, box: Box, dimmed: boolean): string {
    if (box.height < LABELLED_HEIGHT) return '';
    const { plot, theme, trace } = this.frame;
    const x = Math.max(box.x, plot.x) + LABEL_INSET;
    const room = Math.min(box.x + box.width, plot.x + plot.width) - x - 2;
    const name = trace.names[look.names[row]];
    // Cut short, every call would read "clEn…".
    const whole = fitText(name, room, theme.font) === name;
    const label = whole ? name : fitText(name.replace(/^clEnqueue(?=.)/, ''), room, theme.font);
    if (label === '') return '';

    const ns = look.spans.end[row] - look.spans.start[row];
    const duration = Number.isNaN(ns) ? 'never returned' : formatDuration(ns);
    const twoLines = box.height >= TWO_LINE_HEIGHT;
    const indent = twoLines ? 0 : textWidth(label, theme.font) + 6;
    const fill = dimmed ? theme.textFaint : look.labels[look.styleOf(row)];
    const middle = box.y + box.height / 2;
    const spread = twoLines ? 7 : 0;
    this.painter.text(label, x, middle - spread, { fill });
    if (indent + textWidth(duration, theme.font) <= room) {
      this.painter.text(duration, x + indent, middle + spread, { fill, alpha: 0.8 });
    }
    return label;
  }
}
