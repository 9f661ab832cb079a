import type { App } from '../../e2e/support/app.ts';
import { TimelineProbe } from '../../e2e/support/timeline.ts';

/** Each is ten times closer than the last: at 10 million commands, from 80 s down to 80 ns. */
export const ZOOMS = 10;
const FRAMES = 30;

/** For each zoom, the milliseconds between frames while the view pans and then zooms to the next. */
export async function sweep(app: App): Promise<number[][]> {
  await app.page.keyboard.press('0');
  await app.idle();
  const timeline = new TimelineProbe(app.page);
  const frames = [];
  for (let zoom = 0; zoom < ZOOMS; zoom++) {
    const before = await timeline.spanNs();
    frames.push(await timeline.canvas.evaluate(turnWheel, FRAMES));
    if (before > 100 && (await timeline.spanNs()) > before / 9)
      throw new Error('The timeline did not zoom.');
  }
  return frames;
}

/** Runs in the page. One wheel event a frame, alternating between a pan and a zoom. */
async function turnWheel(canvas: Element & { drawn?: unknown }, frames: number): Promise<number[]> {
  const { x, width } = canvas.getBoundingClientRect();
  const zoom = { ctrlKey: true, deltaY: (-100 * Math.LN10) / (frames / 2), clientX: x + width / 2 };
  const intervals = [];
  await new Promise(requestAnimationFrame);
  for (let frame = 0, last = performance.now(); frame < frames; frame++) {
    const pan = { deltaX: frame < frames / 2 ? 40 : -40 };
    const { drawn } = canvas;
    canvas.dispatchEvent(new WheelEvent('wheel', frame % 2 === 0 ? zoom : pan));
    await new Promise(requestAnimationFrame);
    intervals.push(performance.now() - last);
    last += intervals[frame];
    if (canvas.drawn === drawn) throw new Error('A frame went by without being drawn.');
  }
  return intervals;
}

export function rateOf(intervals: number[]): number {
  return (1000 * intervals.length) / intervals.reduce((sum, ms) => sum + ms);
}
