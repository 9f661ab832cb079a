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

const tabsOf = ({ workbench }) => workbench.documents.state.all.map(({ path }) => path);
const buildsOf = (service) => service.jobs.filter(({ name }) => name === 'inspect').length;

test('a rename that is never saved does not cost the kernel its values', async () => {
  const { app, service } = await launchWith(A + B);
  app.workbench.chooseKernel('b');
  app.workbench.setArgument('m', '7');
  expect((await type(app, A.replace('a(', 'c(') + A + B.replace('b(', 'bx('))).kernel).toBe('bx');
  await app.workbench.settleEdits('discard');
  const again = service.launch();
  await again.workbench.open('/k/a.cl');
  await built(again);
  expect(again.workbench.target.form).toMatchObject({ kernel: 'b', args: { m: '7' } });
});

test('a header that is typed is watched before it exists, and has a tab while it is named', async () => {
  const { app, service } = await launchWith(A);
  await type(app, `#include "util.h"\n${A}`);
  expect(tabsOf(app)).toEqual(['/k/a.cl']);
  service.changeFile('/k/util.h', 'int one;');
  await until(() => expect(tabsOf(app)).toEqual(['/k/a.cl', '/k/util.h']));
  await built(app);
  const before = buildsOf(service);
  service.changeFile('/k/util.h', 'broken');
  await until(() => expect(buildsOf(service)).toBeGreaterThan(before));
  await type(app, A);
  expect(tabsOf(app)).toEqual(['/k/a.cl']);
});

test('an edit of a header that outlives a crash leads back to its target', async () => {
  const { app, service } = await launchWith(A);
  service.files.set('/k/util.h', '');
  await type(app, '#include "util.h"');
  app.workbench.documents.edit('/k/util.h', 'mine');
  expect(service.launch().workbench.documents.recoveredDrafts).toContainEqual({
    path: '/k/util.h',
    target: '/k/a.cl',
  });
});

test('the text of a deleted file outlives a crash, unless the user gave it up', async () => {
  const { app, service } = await launchWith(A);
  service.changeFile('/k/a.cl');
  await until(() => expect(service.unsaved).toEqual(['a.cl']));
  const again = service.launch();
  await again.workbench.open('/k/a.cl');
  expect(again.workbench.documents.find('/k/a.cl').text).toBe(A);
  await app.workbench.settleEdits('discard');
  expect(service.launch().workbench.documents.recoveredDrafts).toEqual([]);
});

test('a place in a file without a tab is named, and no other file stands in for it', async () => {
  const { app } = await launchWith();
  await app.workbench.showPlace({ file: '/x/y.tbl', line: 3, column: 1 });
  expect(app.workbench.state.reveal).toBeNull();
  expect(app.notices.state.all[0].message).toContain('line 3 of /x/y.tbl');
});

test('a build for one device says nothing of another', async () => {
  const { app, service } = await launchWith();
  expect(app.workbench.programsOnDevice).toHaveLength(1);
  service.held.add('inspect');
  app.devices.choose(app.devices.state.devices[1]);
  (await service.job('inspect')).fail({ kind: 'build', message: 'No.' });
  await built(app);
  expect(app.workbench.programsOnDevice).toBeUndefined();
});

const FORM = {
  kernel: { name: 'a' },
  ...{
    global: { text: '4' },
    grid: { text: '4' },
    local: { text: '' },
    offset: { text: '' },
    args: [],
  },
};

test.each([
  ['Save as workload', 'discard', null, (workbench) => workbench.saveAsWorkload(FORM)],
  ['Save as workload', 'cancel', '/k/w.jsonc', (workbench) => workbench.saveAsWorkload(FORM)],
  ['New kernel', 'discard', null, (workbench) => workbench.create('kernel')],
  ['New workload', 'cancel', '/k/w.jsonc', (workbench) => workbench.create('workload')],
])('%s, answered with %s and the path %s, changes nothing', async (_, answer, path, act) => {
  const { app, service } = await launchWith(A);
  await type(app, B);
  Object.assign(service, { editsAnswer: answer, savePath: path });
  await act(app.workbench);
  expect(app.workbench.target.edits).toEqual({ '/k/a.cl': B });
  expect([...service.files]).toEqual([['/k/a.cl', A]]);
});

test('of a sample, the file on screen gets the name that is typed', async () => {
  const { app, service } = await launchWith();
  service.files.set('/samples/s.workload.json', '{"program":"s.cl","steps":[{"marker":"m"}]}');
  service.files.set('/samples/s.cl', A);
  await app.workbench.open('/samples/s.workload.json');
  app.workbench.showTab('/samples/s.cl');
  app.workbench.documents.edit('/samples/s.cl', B);
  service.savePath = '/k/my.cl';
  expect(await app.workbench.save()).toBe(true);
  expect([service.files.get('/k/my.cl'), service.files.get('/samples/s.cl')]).toEqual([B, A]);
  expect(tabsOf(app)).toEqual(['/k/my.workload.json', '/k/my.cl']);
  expect(app.workbench.state.sourceTab).toBe('/k/my.cl');
});
