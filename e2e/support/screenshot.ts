// npx tsx e2e/support/screenshot.ts PREFIX [FILE...] [--click NAME]...
// Opens the files, clicks each named button or tab, and takes both themes at both sizes.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { App } from './app.ts';
import startDisplay from './display.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { click: { type: 'string', multiple: true } },
});
const [prefix, ...files] = positionals;
const userData = await mkdtemp(join(tmpdir(), 'clscope-'));
const stopDisplay = await startDisplay();
let app: App | undefined;
try {
  app = await App.launch(userData, { files });
  await app.idle();
  for (const name of values.click ?? []) {
    const exact = { name: new RegExp(`^${name}\\b`) };
    await app.page.getByRole('tab', exact).or(app.page.getByRole('button', exact)).first().click();
    await app.idle();
  }
  await app.screenshots(prefix);
} finally {
  app?.errors.forEach((error) => console.error(error));
  await app?.close();
  stopDisplay();
  await rm(userData, { recursive: true, force: true });
}
