import { processLabel } from '#core/analysis/commands.ts';
import { formatCount, formatDuration } from '#core/base/units.ts';
import { placeOf, placeOfCall } from '#core/timeline/neighbours.ts';
import { laneCount } from '#core/trace/lanes.ts';
import type { TraceProcess } from '#core/trace/model.ts';
import { drawTitle } from '../draw/chrome.ts';
import type { Drawn } from '../scene/drawn.ts';
import type { Box, Painter } from '../scene/painter.ts';
import {
  during,
  GUTTER,
  timeAt,
  yOf,
  type Frame,
  type Hit,
  type LaneStack,
  type SpanTrack,
  type Track,
} from '../scene/scene.ts';
import { drawCommands } from './command-track.ts';
import { bucketUnder, type Place } from './lanes.ts';

const BAND = 18;
/** Where even this leaves no room, the lanes of one queue are drawn over another's. */
const LEAST_PITCH = 2;
const ARROW_WIDTH = 13;

/** Heads the tracks of one process. Folded, it stands in for them, with their commands in one band. */
export class ProcessTrack implements Track {
  readonly top: number;
  readonly height: number;
  /** Where the arrows and outlines of its hidden tracks go. */
  readonly asQueue: SpanTrack;
  readonly asThread: SpanTrack;
  private readonly bandTop: number;
  private readonly stacks: LaneStack[] = [];

  constructor(
    place: Place,
    private readonly process: TraceProcess,
    queues: number[],
    readonly isFolded: boolean,
  ) {
    const { trace, index, staged = index.commands } = place;
    this.top = place.top;
    this.height = place.compact ? 20 : 22;
    this.bandTop = this.top + (this.height - BAND) / 2 - 1;
    const counts = (isFolded ? queues : []).map((queue) =>
      Math.min(BAND / LEAST_PITCH, laneCount(staged, queue)),
    );
    const pitch = Math.max(LEAST_PITCH, Math.floor(BAND / counts.reduce((a, b) => a + b, 0)));
    let used = 0;
    counts.forEach((count, at) => {
      if (count === 0) return;
      if (used + count * pitch > BAND) used = 0;
      this.stacks.push({ number: queues[at], count, top: this.bandTop + used, pitch });
      used += count * pitch;
    });
    const standIn = (boxOf: SpanTrack['boxOf']): SpanTrack => ({
      top: this.top,
      height: this.height,
      drawTitle: () => undefined,
      boxOf,
    });
    this.asQueue = standIn((frame, row) =>
      during(frame, this.band(frame), placeOf(trace, index, row)),
    );
    this.asThread = standIn((frame, call) =>
      during(frame, this.band(frame), placeOfCall(trace, index, call)),
    );
  }

  drawTitle(painter: Painter, frame: Frame, drawn: Drawn): void {
    const { theme } = frame;
    const width = this.isFolded ? GUTTER - 1 : frame.width;
    const y = yOf(frame, this.top);
    painter.box({ x: 0, y, width, height: this.height }, { fill: theme.chrome });
    const middle = y + this.height / 2 - 0.5;
    painter.path(this.isFolded ? `M13 ${middle - 4}l5 4l-5 4z` : `M11 ${middle - 2.5}h8l-4 5z`, {
      fill: theme.textMuted,
    });
    const { host, rank } = this.process;
    const title = processLabel(this.process);
    const text = rank !== undefined && host ? `${title} · ${host}` : title;
    drawTitle(painter, frame, this, { text, width, indent: ARROW_WIDTH });
    drawn.tracks.push({ title, notes: this.isFolded ? ['folded'] : [], lanes: 0 });
  }

  draw(painter: Painter, frame: Frame, drawn: Drawn): void {
    for (const lanes of this.stacks) drawCommands(painter, frame, lanes, drawn);
  }

  hitAt(frame: Frame, x: number, top: number): Hit | null {
    if (x < frame.plot.x) return this.facts(frame);
    for (const lanes of this.stacks) {
      const bucket = bucketUnder(frame, lanes, frame, timeAt(frame, x), top);
      if (bucket) return { kind: 'command', row: bucket.longestRow, count: bucket.count };
    }
    return null;
  }

  private band(frame: Frame): Box {
    return { ...frame.plot, y: yOf(frame, this.bandTop), height: BAND };
  }

  private facts({ analysis }: Frame): Hit {
    const { id, name, pid, rank, rankCount, host } = this.process;
    const use = analysis?.ranks.find((each) => each.rank === rank);
    return {
      kind: 'facts',
      title: processLabel(this.process),
      folds: id,
      facts: [
        ['Program', pid === undefined ? name : `${name}, process ${pid}`],
        host !== undefined && ['Host', host],
        rankCount !== undefined && ['Ranks in the job', formatCount(rankCount)],
        use !== undefined && ['On its device', formatDuration(use.deviceNs)],
        use !== undefined && ['On its host', formatDuration(use.hostNs)],
        use?.waitingNs != null && ['Waiting in MPI', formatDuration(use.waitingNs)],
        ['Click', this.isFolded ? 'to unfold' : 'to fold'],
      ],
    };
  }
}
