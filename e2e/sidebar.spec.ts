import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { expect, test } from './support/fixtures.ts';
import {
  press,
  replaceSource,
  runAndRead,
  SCALE_KERNEL,
  select,
  showTab,
  textbox,
  writeIn,
} from './support/workbench.ts';

test('a kernel runs on guesses, then on what is typed, which is remembered', async ({
  launchApp,
  folder,
}) => {
  const path = await writeIn(folder, 'scale.cl', SCALE_KERNEL);
  let app = await launchApp({ files: [path] });
  await expect(app.runs).toHaveCount(0);
  const factor = app.page.getByRole('group', { name: 'Argument factor' });
  await expect(factor).toContainText('guess');
  await expect(app.page.getByRole('region', { name: 'Kernel limits' })).toContainText(
    /Largest work-group[\d,]+ items/,
  );

  const guessed = Number(await textbox(app, 'Global').inputValue());
  await runAndRead(app, 'output');
  await expect(app.page.getByText(`of ${guessed.toLocaleString('en-US')}.`)).toBeVisible();

  await textbox(app, 'Global').fill('4');
  await select(app, 'Contents of input').selectOption('iota');
  await textbox(app, 'factor').fill('2.5');
  await select(app, 'Ordering').selectOption('out-of-order');
  await expect(factor).not.toContainText('guess');
  expect(await runAndRead(app, 'output')).toEqual(['0', '2.5', '5', '7.5']);

  await app.close();
  app = await launchApp({ files: [path] });
  await expect(textbox(app, 'factor')).toHaveValue('2.5');
  await expect(select(app, 'Ordering')).toHaveValue('out-of-order');

  const workload = join(folder, 'scale.workload.json');
  await app.answerSaveDialog(workload);
  await press(app, 'Save as workload…');
  expect(await readFile(workload, 'utf8')).toContain('"program": "scale.cl"');
  await expect(app.page.getByRole('img', { name: '3 steps with 2 dependencies' })).toBeVisible();
  expect(await runAndRead(app, 'output')).toEqual(['0', '2.5', '5', '7.5']);
});

test('a field that cannot be used says why, beside the field', async ({ launchApp, folder }) => {
  const app = await launchApp({ files: [await writeIn(folder, 'scale.cl', SCALE_KERNEL)] });
  await textbox(app, 'Global').fill('1000');
  await textbox(app, 'Local').fill('64');
  await expect(textbox(app, 'Local')).toHaveAccessibleDescription(
    /not a multiple.*Local sizes that work/,
  );
  await textbox(app, 'Local').fill('50');
  await expect(app.page.getByText('1,000 work-items in 20 groups')).toBeVisible();

  for (const [name, text, message] of [
    ['Offset', '1,2', /differ in their number of dimensions/],
    ['Global', '1,000', /ambiguous/],
    ['input', '-5', /not a size/],
    ['factor', 'two', /two/],
    ['Repeat', '0', /from 1 to/],
    ['Repeat', '1e9', /from 1 to 1,000,000/],
  ] as const) {
    await textbox(app, name).fill(text);
    await expect(textbox(app, name)).toHaveAttribute('aria-invalid', 'true');
    await expect(textbox(app, name)).toHaveAccessibleDescription(message);
  }
  await press(app, 'Guess factor again');
  await expect(textbox(app, 'factor')).not.toHaveAttribute('aria-invalid');
});

test('what is typed key by key arrives as typed, and replaces a guess', async ({
  launchApp,
  folder,
}) => {
  const app = await launchApp({ files: [await writeIn(folder, 'scale.cl', SCALE_KERNEL)] });
  const { keyboard } = app.page;
  async function retype(name: string, text: string, isGuess = false) {
    await textbox(app, name).click();
    if (!isGuess) await keyboard.press('ControlOrMeta+A');
    await keyboard.type(text);
    await expect(textbox(app, name)).toHaveValue(text);
    await textbox(app, name).blur();
  }
  await retype('Global', '64', true);
  await retype('factor', '-1.0e0', true);
  await retype('output', 'null', true);
  await expect(select(app, 'Contents of output')).toHaveValue('null');
  await expect(textbox(app, 'output')).not.toHaveAttribute('aria-invalid');
  await select(app, 'Contents of output').selectOption('zeros');
  await expect(textbox(app, 'output')).toHaveValue('64');

  await select(app, 'Contents of input').selectOption('range');
  await retype('Values of input', 'random(3,9)');
  const values = (await runAndRead(app, 'output')).map(Number);
  expect(values.length).toBeGreaterThan(0);
  expect(values.filter((value) => !(value <= -3 && value >= -9))).toEqual([]);
  await retype('input', '64:[1,2]');
  await expect(textbox(app, 'Values of input')).toHaveValue('[1,2]');
  await select(app, 'Contents of input').selectOption('ones');
  expect((await runAndRead(app, 'output'))[0]).toBe('-1');
});

test('a buffer is filled from a table, and from the named array of an archive', async ({
  launchApp,
  folder,
}) => {
  const npy = (value: number) => {
    const header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1,), }".padEnd(117);
    const head = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, 'latin1');
    return Buffer.concat([head, Buffer.from(new Float32Array([value]).buffer)]);
  };
  const archive = await writeIn(folder, 'in.npz', zipSync({ 'a.npy': npy(1), 'ab.npy': npy(7) }));
  const app = await launchApp({ files: [await writeIn(folder, 'scale.cl', SCALE_KERNEL)] });
  await textbox(app, 'factor').fill('2');
  await app.answerOpenDialog(await writeIn(folder, 'in.csv', '4\n5\n'));
  await select(app, 'Contents of input').selectOption('file');
  await app.idle();
  expect((await runAndRead(app, 'output')).slice(0, 2)).toEqual(['8', '10']);

  await app.answerOpenDialog(archive);
  await press(app, 'input');
  await textbox(app, 'Array of input').pressSequentially('ab');
  expect((await runAndRead(app, 'output'))[0]).toBe('14');
});

const EVERY_KIND = `typedef struct { int add; char times; } Step;
kernel void first(global int* out) { out[0] = 1; }
kernel void every(Step rule, int2 pair, global const int* data, local int* scratch,
                  read_only image2d_t picture, sampler_t sampler, global int* out) {
  scratch[0] = rule.add * rule.times;
  out[0] = scratch[0];
  out[1] = pair.x - pair.y;
  out[2] = data[1];
  out[3] = (int)read_imagef(picture, sampler, (int2)(1, 1)).x;
  out[4] = (int)read_imagef(picture, sampler, (int2)(9, 9)).x;
  out[5] = get_global_id(0) * 10 + get_global_id(1) + EXTRA;
}
`;

test('every kind of argument reaches the kernel', async ({ launchApp, folder }) => {
  const data = await writeIn(
    folder,
    'data.raw',
    new Uint8Array(new Int32Array([11, 22, 33]).buffer),
  );
  const app = await launchApp({ files: [await writeIn(folder, 'every.cl', EVERY_KIND)] });
  await expect(app.page.getByRole('group', { name: 'Build messages' })).toContainText('EXTRA');
  await textbox(app, 'Options').fill('-DEXTRA=100');
  await select(app, 'Kernel').selectOption('every');
  for (const [name, text] of Object.entries({
    Global: '1x1',
    Offset: '3,4',
    rule: '{"add":6,"times":7}',
    pair: '9,4',
    scratch: '1',
    picture: '2x2',
    out: '6',
  })) {
    await textbox(app, name).fill(text);
  }
  await select(app, 'Contents of picture').selectOption('ones');
  await select(app, 'Channel type of picture').selectOption('float');
  await select(app, 'sampler').selectOption('clamp');
  await app.answerOpenDialog(data);
  await select(app, 'Contents of data').selectOption('file');
  await app.idle();
  expect(await runAndRead(app, 'out')).toEqual(['42', '5', '22', '1', '0', '134']);

  await select(app, 'Kernel').selectOption('first');
  await expect(textbox(app, 'Offset')).toHaveValue('');
  await select(app, 'Kernel').selectOption('every');
  await expect(textbox(app, 'pair')).toHaveValue('9,4');
});

test('a kernel and an argument can be renamed after values were typed', async ({
  launchApp,
  folder,
}) => {
  const app = await launchApp({ files: [await writeIn(folder, 'scale.cl', SCALE_KERNEL)] });
  await textbox(app, 'Global').fill('2');
  await select(app, 'Contents of input').selectOption('ones');
  await textbox(app, 'factor').fill('3');
  await replaceSource(
    app,
    'scale.cl',
    SCALE_KERNEL.replaceAll('factor', 'gain').replace('scale', 'amplify'),
  );
  await textbox(app, 'gain').fill('4');
  expect(await runAndRead(app, 'output')).toEqual(['4', '4']);
  await expect(app.runs.first()).toContainText('amplify');
});

test("a workload's parameters can be changed, and printf reaches Output", async ({
  launchApp,
  folder,
}) => {
  await writeIn(folder, 'say.cl', 'kernel void say(int n) { printf("}{\\"<img> %d\\n", n); }');
  const workload = JSON.stringify({
    parameters: { half: 2, n: 'half * 2' },
    program: 'say.cl',
    steps: [{ kernel: 'say', global: 1 }],
  });
  const app = await launchApp({ files: [await writeIn(folder, 'say.workload.json', workload)] });
  await textbox(app, 'half').fill('21');
  await expect(textbox(app, 'n')).toHaveValue('42');
  await press(app, 'Run');
  await showTab(app, 'Output');
  await expect(app.page.getByRole('group', { name: 'Printed text' })).toContainText('}{"<img> 42');
  await showTab(app, 'Build log');
  await expect(app.page.getByRole('group', { name: 'Build log' })).toContainText(/Built .* in \d/);

  await textbox(app, 'half').fill('2 +');
  await expect(textbox(app, 'half')).toHaveAttribute('aria-invalid', 'true');
});
