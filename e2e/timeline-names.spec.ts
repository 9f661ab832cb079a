import { expect, test } from './support/fixtures.ts';
import { TimelineProbe, writeTrace } from './support/timeline.ts';

/** End to end on one queue, each for that many microseconds. */
function commandsOf(...steps) {
  let end = 0;
  return steps.map(([type, name, micros], id) => ({
    ...{ id, queue: 0, type, name, waitsFor: [] },
    ...{ queued: end, submit: end, start: end, end: (end += micros * 1000) },
  }));
}

test('one queue is spread out by name, and kernels take colours of their own', async ({
  launchApp,
  folder,
}) => {
  const commands = commandsOf(
    ['write', 'image', 100],
    ['kernel', 'sharpen', 150],
    ['kernel', 'blur', 400],
    ['kernel', 'sharpen', 150],
  );
  const app = await launchApp({ files: [await writeTrace(folder, { commands })] });
  const { page } = app;
  const timeline = new TimelineProbe(page);
  await app.idle();
  const { names, commandCount } = await timeline.drawn();
  expect(names.map(({ title }) => title)).toEqual(['blur', 'sharpen', 'image']);
  expect(commandCount).toBe(4);

  const second = await timeline.middleOf(3);
  await page.mouse.click(second.x, (await timeline.onPage({ x: 0, y: names[1].middle })).y);
  await expect(page.getByRole('tabpanel', { name: 'Selection' })).toContainText('sharpen #3');

  async function colors() {
    const slices = await Promise.all(commands.map(({ id }) => timeline.slice(id)));
    return Promise.all(slices.map(({ x, y }) => timeline.colorAt({ x: x + 20, y: y + 3 })));
  }
  expect(new Set(await colors()).size).toBe(2);
  await page.keyboard.press('n');
  const [upload, sharpen, blur, again] = await colors();
  expect(new Set([upload, sharpen, blur]).size).toBe(3);
  expect(again).toBe(sharpen);
  await expect(page.getByRole('list', { name: 'Legend' }).first()).toContainText('blursharpen');
});
