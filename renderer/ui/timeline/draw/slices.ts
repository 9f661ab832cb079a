import { rgb } from 'd3';
import { formatDuration } from '#core/base/units.ts';
import { forEachBucket, positionsIn, type Bucket, type Layer } from '#core/timeline/detail.ts';
import type { Spans } from '#core/trace/lanes.ts';
import { laneBox, lanesInSight, xOf, type Frame, type LaneStack } from '../scene/scene.ts';
import { MOST_SLICES, type DrawnSlice } from '../scene/drawn.ts';
import { fitText, textWidth } from './fit-text.ts';
import type { Box, Painter } from '../scene/painter.ts';

/** Narrower slices have no label, and go into the lane's strip of pixels. */
const LABELLED_WIDTH = 26;
const LABELLED_HEIGHT = 13;
const LABEL_INSET = 5;
const TWO_LINE_HEIGHT = 32;
/** With this many pixels for each span in sight, thin ones can afford to be drawn boldly. */
const SPARSE_PIXELS = 12;
/** Lanes as thin as a folded process's come by the hundred, so they merge over more pixels. */
const HAIRLINE = { pitch: 3, pixels: 4 };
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
  layer: Layer;
  /** Those that stand out, while the rest is dimmed. */
  lit?: Layer;
  /** The times by which the layer was packed, which may begin before the spans do. */
  packed: Spans;
  spans: Spans;
  /** Indices into `Trace.names`, or the name itself. */
  names: Uint32Array | ((row: number) => string);
  /** Follows the duration, where there is room. */
  noteOf?(row: number): string;
  /** Indexed by what `styleOf` gives. */
  fills: string[];
  labels: string[];
  styleOf(row: number): number;
  /** For a span that shares its pixels with no other. */
  drawAround?(row: number, band: Box, alpha: number): void;
}

/**
 * Gives the number of spans in sight, and adds those that stand apart to `slices`. A lane costs an
 * image and a few boxes, however many spans it holds.
 */
export function drawSlices(
  painter: Painter,
  frame: Frame,
  lanes: LaneStack,
  slices: DrawnSlice[],
  look: Look,
): number {
  const drawer = new LaneDrawer(painter, frame, slices, look);
  let count = 0;
  for (const lane of lanesInSight(frame, lanes)) {
    count += drawer.draw(look.layer, lanes, lane, look.lit !== undefined);
    if (look.lit) drawer.draw(look.lit, lanes, lane, false);
  }
  return count;
}

class LaneDrawer {
  private readonly pixels: Uint32Array<ArrayBuffer>;
  private readonly longestAt: Float32Array;

  constructor(
    private readonly painter: Painter,
    private readonly frame: Frame,
    private readonly slices: DrawnSlice[],
    private readonly look: Look,
  ) {
    this.pixels = new Uint32Array(Math.ceil(frame.plot.width * painter.ratio));
    this.longestAt = new Float32Array(this.pixels.length);
  }

  draw(layer: Layer, lanes: LaneStack, lane: number, dimmed: boolean): number {
    const { painter, frame, slices, look, pixels, longestAt } = this;
    const spans = look.packed;
    const number = layer.trackStarts[lanes.number] + lane;
    const band = laneBox(frame, lanes, lane);
    const alpha = dimmed ? DIMMED : 1;
    const colours = look.fills.map(packed);
    const toPixel = (x: number): number => Math.round((x - band.x) * painter.ratio);
    const [first, last] = positionsIn(layer, spans, number, frame.range);
    const isSparse = (last - first) * SPARSE_PIXELS < band.width;
    let stripUsed = false;
    let count = 0;

    const bucketNs = frame.nsPerPixel * (lanes.pitch <= HAIRLINE.pitch ? HAIRLINE.pixels : 1);
    forEachBucket(layer, spans, number, frame.range, bucketNs, (bucket) => {
      const row = bucket.longestRow;
      const alone = bucket.count === 1;
      const style = look.styleOf(row);
      const left = xOf(frame, alone ? look.spans.start[row] : bucket.start);
      const right = xOf(frame, bucket.end);
      let label = '';
      count += bucket.count;
      if (alone) look.drawAround?.(row, band, alpha);

      if (right - left >= LABELLED_WIDTH) {
        const box = { ...band, x: left, width: right - left - 1 };
        painter.box(box, { fill: look.fills[style], alpha, radius: band.height > 8 ? 2 : 0 });
        label = this.drawLabel(row, box, dimmed);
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

    if (!stripUsed) return count;
    painter.strip(new Uint8ClampedArray(pixels.buffer), band);
    pixels.fill(0);
    return count;
  }

  /** The label keeps to the part of the slice that is in sight. */
  private drawLabel(row: number, box: Box, dimmed: boolean): string {
    if (box.height < LABELLED_HEIGHT) return '';
    const { look } = this;
    const { plot, theme, trace } = this.frame;
    const x = Math.max(box.x, plot.x) + LABEL_INSET;
    const room = Math.min(box.x + box.width, plot.x + plot.width) - x - 2;
    const name = typeof look.names === 'function' ? look.names(row) : trace.names[look.names[row]];
    // Cut short, every call would read "clEn…" or "cu…".
    const whole = fitText(name, room, theme.font) === name;
    const label = whole
      ? name
      : fitText(name.replace(/^(clEnqueue|cu(?=[A-Z]))(?=.)/, ''), room, theme.font);
    if (label === '') return '';

    const ns = look.spans.end[row] - look.spans.start[row];
    let duration = Number.isNaN(ns) ? 'never returned' : formatDuration(ns);
    const twoLines = box.height >= TWO_LINE_HEIGHT;
    const indent = twoLines ? 0 : textWidth(label, theme.font) + 6;
    const noted = look.noteOf && `${duration} · ${look.noteOf(row)}`;
    if (noted && indent + textWidth(noted, theme.font) <= room) duration = noted;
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
