import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, type Locator } from '@playwright/test';
import type { App } from './app.ts';

export const SCALE_KERNEL = `kernel void scale(global const float* input, global float* output, float factor) {
  size_t i = get_global_id(0);
  output[i] = input[i] * factor;
}
`;

export async function writeIn(
  folder: string,
  name: string,
  contents: string | Uint8Array,
): Promise<string> {
  const path = join(folder, name);
  await writeFile(path, contents);
  return path;
}

export function textbox(app: App, name: string): Locator {
  return app.page.getByRole('textbox', { name, exact: true });
}

export function select(app: App, name: string): Locator {
  return app.page.getByRole('combobox', { name, exact: true });
}

export async function press(app: App, name: string): Promise<void> {
  await app.page.getByRole('button', { name, exact: true }).click();
  await app.idle();
}

/** A tab's name may be followed by a badge. */
export async function showTab(app: App, name: string): Promise<void> {
  await app.page.getByRole('tab', { name: new RegExp(`^${name}\\b`) }).click();
  await app.idle();
}

export async function replaceSource(app: App, file: string, text: string): Promise<void> {
  await textbox(app, file).click();
  await app.page.keyboard.press('ControlOrMeta+A');
  await app.page.keyboard.insertText(text);
  await app.idle();
}

/** Runs the target, and gives the first elements of one of its output buffers. */
export async function runAndRead(app: App, buffer: string): Promise<string[]> {
  await press(app, 'Run');
  await expect(app.runs.first()).toHaveAttribute('data-status', 'done');
  await showTab(app, 'Output');
  await showTab(app, buffer);
  return app.page
    .getByRole('group', { name: `Values of ${buffer}` })
    .getByRole('listitem')
    .evaluateAll((items) => items.map((item) => item.lastChild!.textContent!));
}
