// Takes the pictures in docs/images/ from the built app, with real runs on the default device.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageRoot } from '#system/installation/index.ts';
import { App } from './support/app.ts';
import startDisplay from './support/display.ts';
import { TimelineProbe } from './support/timeline.ts';
import { press, select, showTab, textbox } from './support/workbench.ts';

function openSample(app: App, name: string): Promise<void> {
  return app.open(join(packageRoot, 'sample-kernels', name, `${name}.workload.json`));
}

async function save(app: App, name: string): Promise<void> {
  // Over nothing that reacts, and with no ring around the last control used.
  await app.page.mouse.move(1000, 4);
  await app.page.locator(':focus').evaluateAll((all) => all.forEach((each) => each.blur()));
  await app.idle();
  const path = join(packageRoot, 'docs/images', `${name}.png`);
  await app.page.screenshot({ path });
  console.log(path);
}

async function takeAll(app: App): Promise<void> {
  await openSample(app, 'pipeline');
  await save(app, 'source');

  // With so little arithmetic, transfers take a visible share of the time on a CPU too.
  await textbox(app, 'n').fill('4M');
  await textbox(app, 'rounds').fill('1');
  await select(app, 'Ordering').selectOption('by-stage');
  await app.idle();
  await press(app, 'Run');
  const timeline = new TimelineProbe(app.page);
  // The fourth chunk's kernel: each chunk has three commands.
  await timeline.click(10);
  await save(app, 'timeline');

  await showTab(app, 'Bandwidth');
  await press(app, 'Measure device');
  await save(app, 'bandwidth');

  await openSample(app, 'mandelbrot');
  await showTab(app, 'Work-groups');
  await press(app, 'Run');
  await save(app, 'work-groups');

  await openSample(app, 'transpose');
  await press(app, 'Explain');
  await select(app, 'Counted as').selectOption('nvidia');
  await save(app, 'kernel');

  await openSample(app, 'many-queues');
  await showTab(app, 'Compare');
  await press(app, 'Find the best ordering');
  await save(app, 'compare');
}

const userData = await mkdtemp(join(tmpdir(), 'clscope-'));
const stopDisplay = await startDisplay();
let app: App | undefined;
try {
  app = await App.launch(userData);
  await app.setTheme('light');
  await app.idle();
  await takeAll(app);
  if (app.errors.length > 0) throw new Error(app.errors.join('\n'));
} finally {
  await app?.close();
  stopDisplay();
  await rm(userData, { recursive: true, force: true });
}
