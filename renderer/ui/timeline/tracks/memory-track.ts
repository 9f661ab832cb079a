import { mostBytesBetween, type MemoryUse } from '#core/analysis/memory.ts';
import { formatBytes } from '#core/base/units.ts';
import { drawTitle } from '../draw/chrome.ts';
import type { Drawn } from '../scene/drawn.ts';
import type { Painter } from '../scene/painter.ts';
import { timeAt, yOf, type Frame, type Hit, type Track } from '../scene/scene.ts';
import type { Place } from './lanes.ts';

const TITLE = 'device memory';
const INSET = 5;

/** What the program holds in buffers and images. A pixel shows the most within it. */
export class MemoryTrack implements Track {
  readonly top: number;
  readonly height = 40;

  constructor(
    place: Place,
    private readonly use: MemoryUse,
  ) {
    this.top = place.top;
  }

  drawTitle(painter: Painter, frame: Frame, drawn: Drawn): void {
    const note = { text: `at most ${formatBytes(this.use.peakBytes)}`, disappointing: false };
    drawTitle(painter, frame, this, { text: TITLE, note });
    drawn.tracks.push({ title: TITLE, notes: [note.text], lanes: 0 });
  }

  draw(painter: Painter, frame: Frame): void {
    const { plot, theme } = frame;
    const floor = yOf(frame, this.top + this.height - 1);
    const right = plot.x + plot.width;
    let steps = '';
    for (let x = plot.x, drawnY = NaN; x < right; x++) {
      const share = Math.min(1, this.bytesAt(frame, x) / this.use.peakBytes || 0);
      const y = floor - Math.ceil(share * (this.height - INSET - 1));
      if (y !== drawnY) steps += `H${x}V${(drawnY = y)}`;
    }
    const outline = `M${plot.x} ${floor}${steps}H${right}V${floor}z`;
    painter.path(outline, { fill: theme.textFaint, alpha: 0.45 });
  }

  hitAt(frame: Frame, x: number): Hit | null {
    if (x < frame.plot.x) return null;
    const title = `${formatBytes(this.bytesAt(frame, x))} in buffers and images`;
    return { kind: 'facts', title, facts: [['At most', formatBytes(this.use.peakBytes)]] };
  }

  private bytesAt(frame: Frame, x: number): number {
    return mostBytesBetween(this.use, timeAt(frame, x), timeAt(frame, x + 1));
  }
}
