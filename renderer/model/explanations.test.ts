import { expect, test } from 'vitest';
import { makeCounts, makeKernel } from '#core/studies/explain/testing/make-kernel.ts';
import { EXPORTS } from './activities/export.ts';
import { built, launchWith, until } from './testing/fake-service.ts';

const line = (line, share) => ({ file: '/k/a.cl', line, share, accesses: [], ...makeCounts() });

/** Plays the job that `start` begins, and gives its request. */
async function play(app, service, start, ...kernels) {
  const ended = start();
  const job = await service.job('explain');
  job.emit(
    { kind: 'measuring', provenance: app.workbench.present },
    ...kernels.map((kernel) => ({ kind: 'explained', kernel })),
  );
  job.finish({ kernels });
  await ended;
  return job.request;
}

const explain = (app, service, ...kernels) =>
  play(app, service, () => app.explanations.explain(), ...kernels);

async function run(app, service) {
  const ran = app.measure.run();
  const job = await service.job('run');
  job.emit({ kind: 'measuring', provenance: app.workbench.present });
  job.finish({ previews: [] });
  await ran;
  return app.run;
}

async function edit(app, text) {
  app.workbench.documents.edit('/k/a.cl', `kernel void a(global int* out, int n) { ${text} }`);
  await built(app);
}

test('is found again after a restart, saved, reopened, and marked after an edit', async () => {
  const { app: first, service } = await launchWith();
  const kernel = makeKernel({ lines: [line(2, 0.1), line(3, 0.9)] });
  await explain(first, service, kernel);
  expect(first.explanations.place).toMatchObject({ line: 3 });

  const app = service.launch();
  await app.workbench.open('/k/a.cl', 'kernel');
  await until(() => expect(app.explanations.kernel).toEqual(kernel));
  await built(app);
  expect(app.measure.changesSince(app.onScreen!)).toEqual([]);

  service.savePath = '/k/saved.json';
  await app.export(EXPORTS[0]);
  await app.openFiles(['/k/saved.json']);
  expect(app.layout.state.view).toBe('kernel');
  expect(app.onScreen!.state.source.kind).toBe('file');
  expect(app.explanations.kernel).toEqual(kernel);

  await edit(app, 'n++;');
  expect(app.measure.changesSince(app.onScreen!)).toEqual(['a.cl']);
});

test('a run’s kernel is explained with the run’s arguments, and only once', async () => {
  const { app, service } = await launchWith();
  app.workbench.setArgument('n', '1');
  const small = await run(app, service);
  const start = () => app.explanations.explainStep(small, 'a');
  await play(app, service, start, makeKernel());
  await start();
  expect(app.activities.ofKind('explain')).toHaveLength(1);
  expect(app.explanations.countedIn(small)).toMatchObject([{ step: 'a', leastBytes: 256 }]);

  app.workbench.setArgument('n', '2');
  expect(app.explanations.countedIn(await run(app, service))).toEqual([]);
  const check = await play(app, service, () => app.explanations.checkRun(small), makeKernel());
  expect(check).toMatchObject({ problemsOnly: true, target: { form: { args: { n: '1' } } } });
});

test('the model holds for later explanations, until the device changes', async () => {
  const { app, service } = await launchWith();
  await explain(app, service, makeKernel());
  await play(app, service, () => app.explanations.again({ model: 'intel' }), makeKernel());
  expect((await explain(app, service, makeKernel())).model).toBe('intel');
  app.devices.choose(service.devices[1]);
  await built(app);
  expect((await explain(app, service, makeKernel())).model).toBeUndefined();
});

test('the roofline gets each earlier version once, and nothing from another device', async () => {
  const { app, service } = await launchWith();
  const timed = (durationNs, step = 'a') => makeKernel({ durationNs, step });
  const beside = () =>
    app.explanations
      .launchesBeside(app.explanations.shown!, 'a')
      .map(({ step, durationNs, changes }) => [step, durationNs, ...changes]);
  await explain(app, service, timed(900), timed(800, 'b'));
  await explain(app, service, timed(700));
  expect(beside()).toEqual([['b', 800]]);

  await edit(app, 'n++;');
  await explain(app, service, timed(100));
  expect(beside()).toEqual([['a', 700, 'a.cl']]);

  app.devices.choose(service.devices[1]);
  await built(app);
  await explain(app, service, timed(50));
  expect(beside()).toEqual([]);
});

test('the kernels that were done outlast a crash', async () => {
  const { app, service } = await launchWith();
  const ended = app.explanations.explain();
  const job = await service.job('explain');
  job.emit({ kind: 'explained', kernel: makeKernel() });
  job.fail({ kind: 'crash', message: 'It crashed.' });
  await ended;
  expect(app.onScreen!.state.status).toBe('failed');
  expect(app.explanations.kernel!.name).toBe('a');
});
