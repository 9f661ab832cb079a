import { drawTitle } from '../draw/chrome.ts';
import type { Drawn } from '../scene/drawn.ts';
import type { Painter } from '../scene/painter.ts';
import { yOf, type Frame, type Track } from '../scene/scene.ts';
import type { Place } from './lanes.ts';

/** Names the device of the tracks below. */
export class HeadingTrack implements Track {
  readonly top: number;
  readonly height: number;

  constructor(
    place: Place,
    private readonly title: string,
  ) {
    this.top = place.top;
    this.height = place.compact ? 20 : 22;
  }

  drawTitle(painter: Painter, frame: Frame, drawn: Drawn): void {
    const { theme, width } = frame;
    const band = { x: 0, y: yOf(frame, this.top), width, height: this.height };
    painter.box(band, { fill: theme.chrome });
    drawTitle(painter, frame, this, { text: this.title, fill: theme.textMuted, width });
    drawn.tracks.push({ title: this.title, notes: [], lanes: 0 });
  }
}
