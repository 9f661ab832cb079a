import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import type { Drawn, DrawnSlice } from '../../renderer/ui/timeline/scene/drawn.ts';

export interface Point {
  x: number;
  y: number;
}

/** Reads what a timeline really drew, and points at it. */
export class TimelineProbe {
  readonly canvas: Locator;

  constructor(
    private readonly page: Page,
    label = 'Timeline',
  ) {
    this.canvas = page.getByRole('img', { name: `${label}: tracks` });
  }

  /** After two more frames, by which time any change has been drawn. */
  drawn(): Promise<Drawn> {
    return this.canvas.evaluate(async (canvas: HTMLCanvasElement & { drawn?: Drawn }) => {
      for (let frame = 0; frame < 2 || !canvas.drawn; frame++)
        await new Promise(requestAnimationFrame);
      return canvas.drawn;
    });
  }

  async spanNs(): Promise<number> {
    const { range } = await this.drawn();
    return range.end - range.start;
  }

  /** From the canvas's coordinates to the page's. */
  async onPage({ x, y }: Point): Promise<Point> {
    const origin = (await this.canvas.boundingBox())!;
    return { x: origin.x + x, y: origin.y + y };
  }

  /** A point on the axis. */
  async pointAt(time: number): Promise<Point> {
    const { range, plot } = await this.drawn();
    return this.onPage({
      x: plot.x + (plot.width * (time - range.start)) / (range.end - range.start),
      y: plot.y / 2,
    });
  }

  async slice(
    row: number,
    among: 'commands' | 'calls' | 'marks' = 'commands',
  ): Promise<DrawnSlice> {
    const slice = (await this.drawn())[among].findLast((slice) => slice.row === row);
    if (!slice) throw new Error(`Row ${row} is not among the ${among} that were drawn.`);
    return slice;
  }

  async middleOf(row: number, among?: 'commands' | 'calls' | 'marks'): Promise<Point> {
    const { x, y, width, height } = await this.slice(row, among);
    return this.onPage({ x: x + width / 2, y: y + height / 2 });
  }

  async click(row: number, among?: 'commands' | 'calls' | 'marks'): Promise<void> {
    const { x, y } = await this.middleOf(row, among);
    await this.page.mouse.click(x, y);
  }

  async drag(from: Point, to: Point): Promise<void> {
    await this.page.mouse.move(from.x, from.y);
    await this.page.mouse.down();
    await this.page.mouse.move(to.x, to.y, { steps: 3 });
    await this.page.mouse.up();
  }

  /** The colour on the canvas, as `#rrggbb`. */
  colorAt(point: Point): Promise<string> {
    return this.canvas.evaluate((canvas: HTMLCanvasElement, { x, y }) => {
      const [...rgb] = canvas
        .getContext('2d')!
        .getImageData(x * devicePixelRatio, y * devicePixelRatio, 1, 1).data;
      return `#${rgb
        .slice(0, 3)
        .map((part) => part.toString(16).padStart(2, '0'))
        .join('')}`;
    }, point);
  }
}

/** Writes a trace file with these fields, on one device with one in-order queue unless they say otherwise. */
export async function writeTrace(
  folder: string,
  fields: object,
  name = 'trace.json',
): Promise<string> {
  const path = join(folder, name);
  const defaults = {
    format: 'clscope-trace',
    version: 1,
    origin: '1798176144678665408',
    devices: [{ id: 0, name: 'Test device', timing: 'device' }],
    queues: [{ id: 0, device: 0, outOfOrder: false }],
  };
  await writeFile(path, JSON.stringify({ ...defaults, ...fields }));
  return path;
}
