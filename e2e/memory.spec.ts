import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { App } from './support/app.ts';
import { expect, test } from './support/fixtures.ts';
import { TimelineProbe } from './support/timeline.ts';
import { writeSyntheticTrace } from './support/traces.ts';
import { showTab } from './support/workbench.ts';

/** The bytes of all the columns that the page can still reach, after a collection. */
async function bytesHeld({ page }: App): Promise<number> {
  const session = await page.context().newCDPSession(page);
  // Chromium leaves typed arrays out of such a query, so they are found in their owners.
  const prototype = await session.send('Runtime.evaluate', {
    expression: 'Object.prototype',
  });
  const { objects } = await session.send('Runtime.queryObjects', {
    prototypeObjectId: prototype.result.objectId!,
  });
  const { result } = await session.send('Runtime.callFunctionOn', {
    objectId: objects.objectId,
    functionDeclaration: `function () {
      const fields = this.flatMap((owner) => Object.values(Object.getOwnPropertyDescriptors(owner)));
      const columns = fields.map(({ value }) => value).filter(ArrayBuffer.isView);
      const buffers = new Set(columns.map((column) => column.buffer));
      return [...buffers].reduce((sum, buffer) => sum + buffer.byteLength, 0);
    }`,
  });
  await session.detach();
  return result.value;
}

async function lookAround(app: App): Promise<void> {
  await new TimelineProbe(app.page).canvas.click();
  await app.page.keyboard.press('.');
  for (const tab of ['Statistics', 'Findings', 'Selection', 'Bandwidth', 'Work-groups', 'Timeline'])
    await showTab(app, tab);
}

test('only the last eight runs stay in memory, and a closed one leaves it', async ({
  launchApp,
  folder,
}) => {
  const first = await writeSyntheticTrace(folder, 'first.json', 5000);
  const app = await launchApp({ files: [first] });
  await app.idle();
  const one = await bytesHeld(app);
  expect(one).toBeGreaterThan(5000 * 100);

  for (let copy = 0; copy < 11; copy++) {
    await copyFile(first, join(folder, `${copy}.json`));
    await app.open(join(folder, `${copy}.json`));
    if (copy % 5 === 0) await lookAround(app);
  }
  const runsHeld = async () => Math.round((await bytesHeld(app)) / one);
  await expect.poll(runsHeld).toBe(8);

  for (let left = 12; left > 0; left--) {
    await app.runs.first().hover();
    await app.runs.first().getByRole('button', { name: 'Close' }).click();
    await app.idle();
    if (left === 2) await expect.poll(runsHeld).toBe(1);
  }
  await expect.poll(runsHeld).toBe(0);
});

test("a run's columns are shared with the window, and freed on closing", async ({
  launchApp,
  folder,
}) => {
  const app = await launchApp();
  const columns = await app.page.evaluateHandle(() => {
    const columns: WeakRef<ArrayBufferLike>[] = [];
    window.Worker = class extends Worker {
      constructor(...given: ConstructorParameters<typeof Worker>) {
        super(...given);
        this.addEventListener('message', ({ data }) => {
          const { trace, index } = data.update ?? {};
          if (!trace) return;
          columns.push(
            new WeakRef(trace.commands.end.buffer),
            new WeakRef(index.runningTotals.buffer),
          );
        });
      }
    };
    return columns;
  });
  async function held(): Promise<string[]> {
    await app.page.requestGC();
    return columns.evaluate((all) =>
      all.flatMap((column) => column.deref()?.constructor.name ?? []),
    );
  }

  await app.open(await writeSyntheticTrace(folder, 'a.json', 1000));
  expect(await held()).toEqual(['SharedArrayBuffer', 'SharedArrayBuffer']);
  await app.menu('run.close');
  await expect.poll(held).toEqual([]);
});
