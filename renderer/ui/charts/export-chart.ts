import { fileName } from '#core/base/paths.ts';
import { csvRow } from '#core/formats/csv.ts';
import type { LegendItem } from '../components/legend.tsx';
import type { Caption, Host } from '../host.ts';
import { Picture, toPng } from './picture.ts';

export type CsvRows = Iterable<Parameters<typeof csvRow>[0]>;

export const EXPORTS = [
  { label: 'Picture', extension: 'png' },
  { label: 'Vector picture', extension: 'svg' },
  { label: 'Data', extension: 'csv' },
] as const;
type Extension = (typeof EXPORTS)[number]['extension'];

export interface Chart {
  title: string;
  note?: string;
  legend?: readonly LegendItem[];
  /** Absent: that of the run that is shown. */
  caption?: Caption;
  area: Element;
  csv(): CsvRows;
}

/** A narrower chart's caption would be taller than the chart. */
const LEAST_PICTURE_WIDTH = 400;

/** Small enough that the window stays live between two pieces of a million-row table. */
const PIECE_LENGTH = 256 * 1024;

async function writeCsv({ api }: Host, path: string, rows: CsvRows): Promise<void> {
  const writer = await api.beginWrite({ path });
  let contents = '';
  for (const row of rows) {
    contents += csvRow(row);
    if (contents.length < PIECE_LENGTH) continue;
    await api.write({ writer, contents });
    contents = '';
  }
  await api.write({ writer, contents });
  await api.endWrite({ writer });
}

function save(
  host: Host,
  title: string,
  extension: Extension,
  write: (path: string) => Promise<void>,
): void {
  const stem = title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-');
  const destination = {
    title: `Export as ${extension.toUpperCase()}`,
    name: `${stem.slice(0, 80)}.${extension}`,
    filters: [{ name: extension.toUpperCase(), extensions: [extension] }],
  };
  host.notices.attempt(
    host.exportTo(destination, async (path) => {
      await write(path);
      host.notices.show({ tone: 'success', message: `Exported ${fileName(path)}` });
    }),
  );
}

export function exportCsv(host: Host, title: string, csv: () => CsvRows): void {
  save(host, title, 'csv', (path) => writeCsv(host, path, csv()));
}

export function savePicture(host: Host, extension: 'png' | 'svg', picture: Picture): void {
  const svg = picture.toSvg();
  save(host, picture.title, extension, async (path) => {
    await host.api.writeFile({ path, contents: extension === 'png' ? await toPng(svg) : svg });
  });
}

/** Asks where, writes there, and tells the user how it went. */
export function exportChart(host: Host, extension: Extension, chart: Chart): void {
  if (extension === 'csv') return exportCsv(host, chart.title, chart.csv);
  // Taken before the dialog opens, while the chart is still what the user saw.
  const { title, note = '', legend = [], caption = host.caption, area } = chart;
  const picture = new Picture(
    title,
    Math.max(LEAST_PICTURE_WIDTH, area.getBoundingClientRect().width),
  );
  picture.addText(title, { size: 13, bold: true, color: '--text' });
  picture.addText(note);
  picture.addGap();
  picture.addLayers(area);
  picture.addLegend(legend);
  picture.addCaption(caption);
  savePicture(host, extension, picture);
}
