import { expect, test } from './support/fixtures.ts';
import { press, replaceSource, showTab, textbox, writeIn } from './support/workbench.ts';

const spinning = (turns: string, result = 'x', head = '') => `${head}
kernel void work(global const float* in, global float* out, float one) {
  float x = in[get_global_id(0)];
  for (int i = 0; i < ${turns}; i++) x *= one;
  out[get_global_id(0)] = ${result};
}
`;

test('an edit gets its verdict against any earlier run', async ({ launchApp, folder }) => {
  await writeIn(folder, 'turns.h', '#define TURNS 20000\n');
  const path = await writeIn(folder, 'work.cl', spinning('TURNS', 'x', '#include "turns.h"'));
  let app = await launchApp({ files: [path] });
  const verdict = () => app.page.getByRole('region', { name: 'Verdict' });
  await app.idle();
  await textbox(app, 'Global').fill('256');
  await press(app, 'Run');
  await showTab(app, 'Source');
  await expect(app.page.getByRole('button', { name: 'Compare with before' })).toBeHidden();

  await test.step('a gain, with the lines that made it', async () => {
    await replaceSource(app, 'work.cl', spinning('2'));
    await press(app, 'Compare with before');
    await expect(verdict()).toContainText(/After is \S+ times as fast as Before.*95% interval/);
    const edits = app.page.getByRole('figure', { name: 'Edits of work.cl' });
    await expect(edits.locator('[data-sign="+"][data-line="4"]')).toContainText('i < 2;');
    await expect(edits.locator('[data-sign="-"]').last()).toContainText('i < TURNS;');
  });

  await test.step('another output does not win, until its error is allowed', async () => {
    await showTab(app, 'Source');
    await replaceSource(app, 'work.cl', spinning('2', 'x * 1.000003f'));
    await press(app, 'Compare with before');
    await expect(verdict()).toContainText('After gives other output');
    await press(app, 'Allow an error of 1e-5');
    await expect(verdict()).toContainText('times as fast as Before');
  });

  await test.step('after a restart, from the row of a run whose header is no longer used', async () => {
    await showTab(app, 'Source');
    await replaceSource(app, 'work.cl', spinning('3'));
    await press(app, 'Save');
    await app.close();
    app = await launchApp({ files: [path] });
    await app.idle();
    await app.runs.last().hover();
    await app.page.getByRole('button', { name: /^Compare the editor with work/ }).click();
    await app.idle();
    await expect(verdict()).toContainText('times as fast as Before');
  });
});

test('a kernel that was only explained is a before too', async ({ launchApp, folder }) => {
  const app = await launchApp({ files: [await writeIn(folder, 'work.cl', spinning('2000'))] });
  await textbox(app, 'Global').fill('256');
  await press(app, 'Explain');
  await showTab(app, 'Source');
  await replaceSource(app, 'work.cl', spinning('2'));
  await press(app, 'Compare with before');
  await expect(app.page.getByRole('figure', { name: 'Edits of work.cl' })).toContainText(
    'i < 2000;',
  );
});
