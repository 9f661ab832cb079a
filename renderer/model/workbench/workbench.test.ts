import { expect, test } from 'vitest';
import { built, launchWith, until } from '../testing/fake-service.ts';

const A = 'kernel void a(global int* out, int n) {}';
const B = 'kernel void b(global int* out, int m) {}';

async function type(app, source) {
  app.workbench.documents.edit('/k/a.cl', source);
  await built(app);
  return app.workbench.target.form;
}

test('a kernel keeps what was typed for it through a rename and its undoing', async () => {
  const { app } = await launchWith(A + B);
  app.workbench.chooseKernel('b');
  app.workbench.setArgument('m', '7');
  expect(await type(app, A + B.replace('b(', 'bx('))).toMatchObject({
    kernel: 'bx',
    args: { m: '7' },
  });
  expect(await type(app, A + B)).toMatchObject({ kernel: 'b', args: { m: '7' } });
});

test('a kernel added above does not take the place of the one in the form', async () => {
  const { app } = await launchWith(A);
  app.workbench.setArgument('n', '3');
  expect(await type(app, B + A)).toMatchObject({ kernel: 'a', args: { n: '3' } });
});

test('a kernel or an argument that is cut out and put back comes back with its values', async () => {
  const { app } = await launchWith(A + B);
  app.workbench.chooseKernel('b');
  app.workbench.setArgument('m', '7');
  expect(await type(app, A)).toEqual({ kernel: 'a' });
  expect(await type(app, A + B.replace('m)', 'mm)'))).toEqual({ kernel: 'b', args: {} });
  app.workbench.setArgument('out', '64');
  expect((await type(app, A + B)).args).toEqual({ m: '7', out: '64' });
});

test('choices come back after a restart, on the device that is chosen now', async () => {
  const { app, service } = await launchWith();
  app.workbench.updateForm({ global: '64' });
  const again = service.launch();
  await again.devices.listed();
  again.devices.choose(again.devices.state.devices[1]);
  await again.workbench.open('/k/a.cl');
  void again.measure.run();
  expect((await service.job('run')).request).toMatchObject({
    device: '1',
    target: { form: { global: '64' } },
  });
});

test('a place in another target opens that target', async () => {
  const { app, service } = await launchWith();
  service.files.set('/k/b.cl', B);
  const place = { file: '/k/b.cl', line: 1, column: 2, severity: 'error', message: '' };
  await app.workbench.showPlace(place, '/k/b.cl');
  expect(app.workbench.state).toMatchObject({
    path: '/k/b.cl',
    sourceTab: '/k/b.cl',
    reveal: place,
  });
});

test('edits stay when the user will not leave them', async () => {
  const { app, service } = await launchWith();
  await type(app, B);
  expect(await app.workbench.open('/k/b.cl')).toBe(false);
  expect(app.workbench.target.edits).toEqual({ '/k/a.cl': B });
  expect(service.unsaved).toEqual(['a.cl']);
});

test('a file that is deleted outside counts as unsaved, and Save writes it again', async () => {
  const { app, service } = await launchWith(A);
  service.changeFile('/k/a.cl');
  await until(() => expect(service.unsaved).toEqual(['a.cl']));
  expect(await app.workbench.save()).toBe(true);
  expect([service.files.get('/k/a.cl'), service.unsaved]).toEqual([A, []]);
});

test('Save does not overwrite a change that the watch has yet to notice', async () => {
  const { app, service } = await launchWith(A);
  await type(app, B);
  service.files.set('/k/a.cl', 'theirs');
  expect(await app.workbench.save()).toBe(false);
  expect(service.files.get('/k/a.cl')).toBe('theirs');
  app.workbench.documents.keepMine('/k/a.cl');
  expect(await app.workbench.save()).toBe(true);
  expect(service.files.get('/k/a.cl')).toBe(B);
});
