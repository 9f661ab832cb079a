import { fileName } from '#core/base/paths.ts';
import { csvRow } from '#core/formats/csv.ts';
import type { Host } from '../host.ts';
import { toPng, toSvg, type PictureSource } from './picture.ts';

export type CsvRows = Iterable<Parameters<typeof csvRow>[0]>;

export const EXPORTS = [
  { label: 'Picture', extension: 'png' },
  { label: 'Vector picture', extension: 'svg' },
  { label: 'Data', extension: 'csv' },
] as const;
type Extension = (typeof EXPORTS)[number]['extension'];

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
  { api, notices }: Host,
  title: string,
  extension: Extension,
  write: (path: string) => Promise<void>,
): void {
  async function askAndWrite(): Promise<void> {
    const stem = title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-');
    const path = await api.chooseSavePath({
      title: `Export as ${extension.toUpperCase()}`,
      name: `${stem.slice(0, 80)}.${extension}`,
      filters: [{ name: extension.toUpperCase(), extensions: [extension] }],
    });
    if (path === null) return;
    await write(path);
    notices.show({ tone: 'success', message: `Exported ${fileName(path)}` });
  }
  notices.attempt(askAndWrite());
}

export function exportCsv(host: Host, title: string, csv: () => CsvRows): void {
  save(host, title, 'csv', (path) => writeCsv(host, path, csv()));
}

/** Asks where, writes there, and tells the user how it went. */
export function exportChart(
  host: Host,
  extension: Extension,
  chart: PictureSource & { csv(): CsvRows },
): void {
  if (extension === 'csv') return exportCsv(host, chart.title, chart.csv);
  // Taken before the dialog opens, while the chart is still what the user saw.
  const svg = toSvg(chart);
  save(host, chart.title, extension, async (path) => {
    await host.api.writeFile({ path, contents: extension === 'png' ? await toPng(svg) : svg });
  });
}
