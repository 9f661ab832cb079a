import { exportChart } from '../charts/export-chart.ts';
import type { LegendItem } from '../components/legend.tsx';
import type { Host } from '../host.ts';
import { drawTimeline, NOT_POINTING } from './draw/draw-timeline.ts';
import { svgPainter } from './draw/svg-painter.ts';
import type { Frame } from './scene/scene.ts';

/** Taller than this, a picture holds the tracks from the first one in sight. */
const MOST_HEIGHT = 4000;

/** The time on screen, with every track, drawn again as vectors. */
export function exportPicture(
  host: Host,
  extension: 'png' | 'svg',
  shown: Frame,
  about: { title: string; note: string; legend: LegendItem[] },
): void {
  const { layout, width, plot, theme } = shown;
  const scrollTop =
    layout.height > MOST_HEIGHT ? Math.min(shown.scrollTop, layout.height - MOST_HEIGHT) : 0;
  const tracksHeight = Math.min(layout.height, MOST_HEIGHT);
  const height = layout.axisHeight + tracksHeight;
  const painter = svgPainter(width, height, theme.font);
  drawTimeline(
    painter,
    { ...shown, height, scrollTop, plot: { ...plot, height: tracksHeight } },
    NOT_POINTING,
  );

  // The exporter measures what it is given, so this joins the page, but only between two frames.
  const area = document.body.appendChild(document.createElement('div'));
  area.style.cssText = 'position: fixed; top: 0; display: flex';
  area.append(painter.svg);
  exportChart(host, extension, { ...about, area, csv: () => [] });
  area.remove();
}
