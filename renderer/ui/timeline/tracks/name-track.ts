import type { NameStatistics } from '#core/analysis/model.ts';
import { formatCount, formatDuration } from '#core/base/units.ts';
import type { LanesByName } from '#core/timeline/by-name.ts';
import type { Layer } from '#core/timeline/detail.ts';
import { subsetLayer } from '#core/timeline/subset.ts';
import { laneCount } from '#core/trace/lanes.ts';
import { drawTitle } from '../draw/chrome.ts';
import { drawSlices } from '../draw/slices.ts';
import type { Drawn } from '../scene/drawn.ts';
import type { Painter } from '../scene/painter.ts';
import {
  during,
  laneBox,
  timeAt,
  yOf,
  type Frame,
  type Hit,
  type LaneStack,
  type Track,
} from '../scene/scene.ts';
import { bucketUnder, stackLanes, type Place } from './lanes.ts';

/** A lower track has no room for a second line in its title. */
const TWO_LINE_HEIGHT = 36;

/** By the highlight's commands, since all the names' tracks share one layer. */
const litLayers = new WeakMap<Layer, Layer>();

/** The commands of one name, which their queue's track shows too. */
export class NameTrack implements Track {
  readonly top: number;
  readonly height: number;
  private readonly lanes: LaneStack;
  private readonly entry: NameStatistics;

  constructor(
    place: Place,
    private readonly byName: LanesByName,
    rank: number,
  ) {
    const { height, lanes } = stackLanes(place, rank, laneCount(byName.layer, rank));
    this.top = place.top;
    this.height = height;
    this.lanes = lanes;
    this.entry = byName.names[rank];
  }

  drawTitle(painter: Painter, frame: Frame, drawn: Drawn): void {
    const { name, count, totalNs } = this.entry;
    const text = frame.trace.names[name];
    const total = formatDuration(totalNs) + (count > 1 ? ` in ${formatCount(count)}` : '');
    const note = this.height < TWO_LINE_HEIGHT ? undefined : { text: total, disappointing: false };
    drawTitle(painter, frame, this, { text, note });
    drawn.names.push({ title: text, middle: yOf(frame, this.top + this.height / 2) });
  }

  draw(painter: Painter, frame: Frame): void {
    const { trace, coloring, selection, theme } = frame;
    const { commands } = trace;
    const { layer, tracks } = this.byName;
    drawSlices(painter, frame, this.lanes, [], {
      layer,
      lit: this.litIn(frame),
      packed: commands,
      spans: commands,
      names: commands.name,
      ...coloring,
    });
    if (selection?.kind !== 'command' || tracks.of[selection.row] !== this.lanes.number) return;
    const { row } = selection;
    if (Number.isNaN(commands.start[row])) return;
    const span = { start: commands.start[row], end: commands.end[row] };
    const box = during(frame, laneBox(frame, this.lanes, layer.lane[row]), span);
    painter.box(box, { stroke: theme.text, lineWidth: 2, radius: 2 });
  }

  hitAt(frame: Frame, x: number, top: number): Hit | null {
    const { trace, plot } = frame;
    if (x < plot.x) {
      const { name, count, totalNs, medianNs } = this.entry;
      return {
        kind: 'facts',
        title: trace.names[name],
        facts: [
          ['Commands', formatCount(count)],
          ['Total', formatDuration(totalNs)],
          ['Median', formatDuration(medianNs)],
        ],
      };
    }
    const own = { layer: this.byName.layer, spans: trace.commands };
    const bucket = bucketUnder(frame, this.lanes, own, timeAt(frame, x), top);
    return bucket && { kind: 'command', row: bucket.longestRow, count: bucket.count };
  }

  private litIn({ highlight, trace }: Frame): Layer | undefined {
    if (!highlight) return undefined;
    const { layer, tracks } = this.byName;
    const lit =
      litLayers.get(highlight.commands) ??
      subsetLayer(layer, trace.commands, tracks, highlight.commands.rows);
    litLayers.set(highlight.commands, lit);
    return lit;
  }
}
