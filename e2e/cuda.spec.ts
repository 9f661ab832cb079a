import { join } from 'node:path';
import { findCudaProgram } from '#system/cuda-toolkit.ts';
import { packageRoot } from '#system/installation/index.ts';
import { expect, test } from './support/fixtures.ts';
import { TimelineProbe } from './support/timeline.ts';
import { select, showTab, textbox } from './support/workbench.ts';

test('the CUDA example opens on its commands, and a finding names its line', async ({
  launchApp,
}) => {
  const app = await launchApp();
  await app.page.getByRole('button', { name: 'A CUDA program' }).click();
  await app.idle();
  await expect(app.page.getByRole('tabpanel', { name: 'Timeline' })).toContainText(
    '439 ms wall time',
  );
  expect(await new TimelineProbe(app.page).spanNs()).toBeLessThan(20e6);
  await showTab(app, 'Findings');
  await expect(app.page.getByRole('tabpanel', { name: /^Findings/ })).toContainText(
    'cuStreamSynchronize at heat.cu:40',
  );
});

test('a .cu file gets a form of grid and block, and builds a template by its name', async ({
  launchApp,
}) => {
  test.skip(!findCudaProgram('nvcc'), 'It needs nvcc.');
  const app = await launchApp({
    files: [join(packageRoot, 'sample-kernels/cuda-matmul/cuda-matmul.cu')],
  });
  await textbox(app, 'Grid').fill('4x2');
  await textbox(app, 'Block').fill('8x8');
  await expect(app.page.getByText('512 threads in 8 blocks')).toBeVisible();
  await expect(
    select(app, 'Ordering').getByRole('option', { name: /graph|out-of-order/ }),
  ).toHaveText(['graph']);

  await textbox(app, 'Template').fill('tiled<8>');
  await expect(select(app, 'Kernel')).toHaveValue('tiled<8>');
  await select(app, 'Kernel').selectOption('naive');
  await expect(textbox(app, 'Grid')).toHaveValue('4x2');
});
