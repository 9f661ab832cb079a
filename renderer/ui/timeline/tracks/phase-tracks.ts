/** The tracks of a program's phases: the iterations that were found, and the ranges that it named. */
import { interpolateRgb } from 'd3';
import type { Iterations } from '#core/analysis/phases/iterations.ts';
import { textOfRange } from '#core/analysis/phases/resolve-range.ts';
import { formatCount, formatDuration } from '#core/base/units.ts';
import { buildLayer, type Layer } from '#core/timeline/detail.ts';
import { laneCount, packSpans, type Lanes, type Spans } from '#core/trace/lanes.ts';
import { NONE, type Trace } from '#core/trace/model.ts';
import { drawTitle } from '../draw/chrome.ts';
import { drawSlices } from '../draw/slices.ts';
import type { Drawn } from '../scene/drawn.ts';
import type { Painter } from '../scene/painter.ts';
import { timeAt, type Frame, type Hit, type LaneStack, type Track } from '../scene/scene.ts';
import { bucketUnder, stackLanes, type Place } from './lanes.ts';
import { hostWaitingColor } from './thread-track.ts';

const MOST_PITCH = 19;

abstract class PhaseTrack implements Track {
  readonly top: number;
  readonly height: number;
  private readonly lanes: LaneStack;

  constructor(
    place: Place,
    private readonly title: string,
    private readonly layer: Layer,
    private readonly spans: Spans,
    number: number,
  ) {
    const pitch = Math.min(place.pitch, MOST_PITCH);
    const { height, lanes } = stackLanes({ ...place, pitch }, number, laneCount(layer, number));
    this.top = place.top;
    this.height = height;
    this.lanes = lanes;
  }

  protected abstract nameOf(frame: Frame, row: number): string;
  protected abstract noteOf(frame: Frame, row: number): string;
  protected abstract isMuted(row: number): boolean;
  protected abstract describe(frame: Frame, row: number): Hit;

  drawTitle(painter: Painter, frame: Frame, drawn: Drawn): void {
    drawTitle(painter, frame, this, { text: this.title });
    drawn.tracks.push({ title: this.title, notes: [], lanes: this.lanes.count });
  }

  draw(painter: Painter, frame: Frame, drawn: Drawn): void {
    const { theme } = frame;
    const { layer, spans } = this;
    drawSlices(painter, frame, this.lanes, drawn.phases, {
      layer,
      packed: spans,
      spans,
      names: (row) => this.nameOf(frame, row),
      noteOf: (row) => this.noteOf(frame, row),
      fills: [interpolateRgb(theme.surface, theme.accent)(0.4), hostWaitingColor(theme)],
      labels: [theme.text, theme.text],
      styleOf: (row) => Number(this.isMuted(row)),
    });
  }

  hitAt(frame: Frame, x: number, top: number): Hit | null {
    if (x < frame.plot.x) return null;
    const { layer, spans } = this;
    const bucket = bucketUnder(frame, this.lanes, { layer, spans }, timeAt(frame, x), top);
    return bucket && this.describe(frame, bucket.longestRow);
  }
}

/** A run of our own has its repeats marked already, and a program's own `iteration` would clash with ours. */
export function hasIterationTrack({ meta, names, ranges }: Trace): boolean {
  return (
    meta.ordering === undefined &&
    !(ranges.count > 0 && ranges.name.includes(names.indexOf('iteration')))
  );
}

/** A layout is made several times over, to find the pitch that fits. */
const layers = new WeakMap<Iterations, Layer>();

function layerOf(iterations: Iterations): Layer {
  const oneTrack = (): Lanes =>
    packSpans(iterations, { of: new Uint16Array(iterations.count), count: 1 });
  const layer = layers.get(iterations) ?? buildLayer(oneTrack(), iterations);
  layers.set(iterations, layer);
  return layer;
}

export class IterationTrack extends PhaseTrack {
  constructor(
    place: Place,
    private readonly iterations: Iterations,
  ) {
    super(place, 'iterations', layerOf(iterations), iterations, 0);
  }

  protected nameOf(_: Frame, row: number): string {
    return formatCount(this.iterations.first + row);
  }

  protected noteOf(_: Frame, row: number): string {
    return this.isMuted(row) ? 'warm-up' : 'steady';
  }

  protected isMuted(row: number): boolean {
    return row < this.iterations.warmUpCount;
  }

  protected describe(frame: Frame, row: number): Hit {
    const { first, start, end, medianNs } = this.iterations;
    return {
      kind: 'facts',
      title: `Iteration ${this.nameOf(frame, row)} (${this.noteOf(frame, row)})`,
      facts: [
        ['Duration', formatDuration(end[row] - start[row])],
        ['Median', formatDuration(Math.round(medianNs))],
      ],
      selects: {
        kind: 'range',
        range: { start: start[row], end: end[row] },
        name: `iteration:${first + row}`,
      },
    };
  }
}

/** The named ranges of one thread, each below the one that holds it. */
export class RangeTrack extends PhaseTrack {
  constructor(place: Place, thread: number, isOnly: boolean) {
    const { trace, index } = place;
    const title = isOnly ? 'ranges' : `ranges · ${trace.threads[thread].name}`;
    super(place, title, index.ranges, trace.ranges, thread);
  }

  protected nameOf({ trace }: Frame, row: number): string {
    return trace.names[trace.ranges.name[row]];
  }

  protected noteOf({ analysis }: Frame, row: number): string {
    return `device ${formatDuration(analysis?.ranges.deviceNs[row])}`;
  }

  protected isMuted(): boolean {
    return false;
  }

  protected describe(frame: Frame, row: number): Hit {
    const { trace, index, analysis } = frame;
    const { start, end, domain } = trace.ranges;
    const hasEnded = !Number.isNaN(end[row]);
    return {
      kind: 'facts',
      title: this.nameOf(frame, row),
      facts: [
        domain[row] !== NONE && ['Domain', trace.names[domain[row]]],
        ['On the host', hasEnded ? formatDuration(end[row] - start[row]) : 'never ended'],
        !!analysis && ['Its commands ran', formatDuration(analysis.ranges.deviceNs[row])],
      ],
      selects: {
        kind: 'range',
        range: { start: start[row], end: hasEnded ? end[row] : index.extent.end },
        // A part does not know the numbers that its ranges have in the whole.
        name: trace.meta.part ? undefined : textOfRange(trace, row),
      },
    };
  }
}
