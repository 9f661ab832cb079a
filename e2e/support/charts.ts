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

/** Exports the picture of the view through the window's menu. */
export async function exportView(
  app: App,
  folder: string,
  extension: 'png' | 'svg',
): Promise<Buffer> {
  const path = join(folder, `${crypto.randomUUID()}.${extension}`);
  await app.answerSaveDialog(path);
  await app.page.getByRole('button', { name: 'Export', exact: true }).click();
  await app.page.getByRole('menuitem', { name: `.${extension}` }).click();
  await app.idle();
  return readFile(path);
}

/** All that an SVG says, and those of its texts that reach beyond its sides. */
export function readPicture(app: App, svg: Buffer): Promise<{ text: string; clipped: string[] }> {
  return app.page.evaluate((source) => {
    const parsed = new DOMParser().parseFromString(source, 'image/svg+xml').documentElement;
    const picture = document.body.appendChild(parsed);
    const { left, right } = picture.getBoundingClientRect();
    const clipped = [...picture.querySelectorAll('text')].filter((text) => {
      const box = text.getBoundingClientRect();
      return box.left < left || box.right > right;
    });
    picture.remove();
    return { text: picture.textContent, clipped: clipped.map((text) => text.textContent) };
  }, svg.toString());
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
