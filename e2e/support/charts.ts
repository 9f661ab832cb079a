import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { App } from './app.ts';

const MENU_ITEMS = { png: /^Picture/, svg: /^Vector picture/, csv: /^Data/ };

/** Exports the chart of that title through its menu, and gives the file's bytes. */
export async function exportChart(
  app: App,
  folder: string,
  title: string,
  extension: keyof typeof MENU_ITEMS,
): Promise<Buffer> {
  const path = join(folder, `${crypto.randomUUID()}.${extension}`);
  await app.answerSaveDialog(path);
  await app.page.getByRole('button', { name: `Export ${title}` }).click();
  await app.page.getByRole('menuitem', { name: MENU_ITEMS[extension] }).click();
  await app.idle();
  return readFile(path);
}

/** For tables whose cells hold no comma. */
export function rowsOf(csv: Buffer): Record<string, string>[] {
  const [header, ...rows] = csv
    .toString()
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
  return rows.map((cells) =>
    Object.fromEntries(header.map((name, column) => [name, cells[column]])),
  );
}
