import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test, type App } from './support/fixtures.ts';
import { writeKernel } from './support/kernels.ts';
import { writeSyntheticTrace } from './support/traces.ts';

test('runs are renamed and closed by keyboard, and survive a restart', async ({
  launchApp,
  folder,
  userData,
}) => {
  const files = await Promise.all(
    ['a', 'b', 'c'].map((name, at) => writeSyntheticTrace(folder, `${name}.json`, 10 + at)),
  );
  let app = await launchApp({ files });
  const { keyboard } = app.page;
  await expect(app.runs).toHaveText([/c\.json/, /b\.json/, /a\.json/]);

  await app.runs.getByText('c.json').click();
  await keyboard.press('F2');
  await keyboard.type('<img> was? 0');
  await keyboard.press('Enter');
  await keyboard.press('ArrowDown');
  await keyboard.press('Delete');
  await expect(app.runs).toHaveText([/<img> was\? 0/, /a\.json/]);
  await keyboard.press('Delete');
  await app.notices.getByRole('button', { name: 'Undo' }).last().click();
  await expect(app.runs).toHaveText([/<img>/, /a\.json/]);
  await app.idle();
  await app.close();

  app = await launchApp();
  await app.showEarlierRun('a.json');
  await expect(app.runs).toHaveText([/<img> was\? 0.*12 commands/, /a\.json.*10 commands/]);
  expect(await readdir(join(userData, 'runs'))).toHaveLength(2);
});

test('the window comes back as it was left, also after damage to the settings', async ({
  launchApp,
  userData,
}) => {
  let app = await launchApp();
  await app.setSize(1100, 700);
  await app.close();

  app = await launchApp({ keepSize: true });
  expect(await app.page.evaluate(() => [innerWidth, innerHeight])).toEqual([1100, 700]);
  await app.close();

  await writeFile(join(userData, 'settings.json'), '{"window": {');
  app = await launchApp({ keepSize: true });
  await expect(app.notices).toContainText('The settings file was damaged');
  expect(await app.page.evaluate(() => [innerWidth, innerHeight])).toEqual([1100, 700]);
  const aside = (await readdir(userData)).find((name) => name.includes('damaged'))!;
  expect(await readFile(join(userData, aside), 'utf8')).toBe('{"window": {');
});

test('the key list holds every binding, whichever view is showing', async ({ launchApp }) => {
  const { page } = await launchApp();
  await page.keyboard.press('?');
  const list = page.getByRole('dialog', { name: 'Keys' });
  const keys = ['W', 'S', 'A', 'D', 'F', '0', '/', ',', '.', '[', ']', '?', 'Shift+Enter'];
  await expect(list).toBeVisible();
  expect(await list.locator('kbd').allTextContents()).toEqual(
    expect.arrayContaining([...keys, 'Ctrl+F', 'Ctrl+Enter', 'Ctrl+O', 'Ctrl+S']),
  );
  await page.keyboard.press('Escape');
  await expect(list).toBeHidden();
});

test('closing asks before unsaved edits are lost', async ({ launchApp, folder }) => {
  const path = await writeKernel(folder, 'good');
  const original = await readFile(path, 'utf8');
  async function editAndClose(app: App, answer: string): Promise<() => Promise<string[]>> {
    await app.page.locator('.cm-content').fill(`// ${answer}\n${original}`);
    await app.idle();
    const asked = await app.answerMessageBox(answer);
    await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close());
    return asked;
  }

  let app = await launchApp({ files: [path] });
  const asked = await editAndClose(app, 'Cancel');
  expect(await asked()).toEqual([expect.stringContaining('good.cl')]);
  await editAndClose(app, 'Don’t Save');
  await app.ended();
  expect(await readFile(path, 'utf8')).toBe(original);

  app = await launchApp({ files: [path] });
  await expect(app.page.locator('.cm-content')).not.toContainText('Save');
  await editAndClose(app, 'Save');
  await app.ended();
  expect(await readFile(path, 'utf8')).toBe(`// Save\n${original}`);
});
