import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from './support/fixtures.ts';
import { press, runAndRead, textbox, writeIn } from './support/workbench.ts';

const KERNEL = `#include "types.h"
kernel void fill(global cell* out, int last) {
  int at = get_group_id(0) * BLOCK + get_local_id(0);
  if (at < last) out[at] = at * GAIN;
}
`;

test('a kernel that lacks a header and two macros is led to a run', async ({
  launchApp,
  folder,
}) => {
  await mkdir(join(folder, 'kernels'));
  await writeIn(folder, 'types.h', 'typedef int cell;\n');
  await writeIn(folder, 'host.c', '#define BLOCK 128\n');
  const app = await launchApp({ files: [await writeIn(folder, 'kernels/fill.cl', KERNEL)] });
  await app.idle();
  await expect(textbox(app, 'types.h')).toHaveValue('..');
  await press(app, 'Add to the options');
  await expect(textbox(app, 'BLOCK')).toHaveValue('128');
  await textbox(app, 'GAIN').fill('3');
  await press(app, 'Add to the options');
  await expect(textbox(app, 'Options')).toHaveValue('-I .. -D BLOCK=128 -D GAIN=3');
  await expect(textbox(app, 'Local')).toHaveValue('128');
  expect((await runAndRead(app, 'out')).slice(0, 3)).toEqual(['0', '3', '6']);
});
