import { describe, expect, test } from 'vitest';
import { FakeService, launchWith, until } from '../testing/fake-service.ts';
import { openTraces, pause, runFor, titles, traceText } from '../testing/runs.ts';
import { EXPORTS } from './export.ts';

const RECORDING = { program: '/bin/prog', args: [], folder: '/' };

describe('turns', () => {
  test('a recording waits for a comparison', async () => {
    const { app, service } = await launchWith();
    void app.measure.compare();
    const comparing = await service.job('compare');
    void app.measure.record(RECORDING);
    await pause();
    expect(service.running).toEqual(['compare']);
    expect(app.run.state.progress.label).toBe('Waiting for its turn');
    comparing.fail({ kind: 'crash', message: 'It crashed.' });
    await service.job('record');
  });

  test('a tuning waits for a build, and the next build for the tuning', async () => {
    const { app, service } = await launchWith();
    service.held.add('inspect');
    app.workbench.build();
    const building = await service.job('inspect');
    void app.measure.tune();
    await pause();
    expect(service.running).toEqual(['inspect']);
    expect(app.activities.shown('tune').state.progress.label).toBe('Waiting for its turn');
    building.fail({ kind: 'build', message: 'No.' });
    const tuning = await service.job('tune');
    app.workbench.build();
    await pause();
    expect(service.running).toEqual(['tune']);
    tuning.onStop();
    await service.job('inspect');
  });

  test('one that is stopped while it waits never starts, and lets no other past', async () => {
    const { app, service } = await launchWith();
    void app.measure.compare();
    await service.job('compare');
    void app.measure.record(RECORDING);
    void app.measure.sweep();
    app.run.stop();
    await until(() => expect(titles(app)).toEqual(['Bandwidth of First', 'Orderings of a']));
    await pause();
    expect(service.running).toEqual(['compare']);
  });

  test('a job that is slow to stop keeps its turn', async () => {
    const { app, service } = await launchWith();
    void app.measure.run();
    const job = await service.job('run');
    job.onStop = () => undefined;
    app.activities.close(app.run);
    void app.measure.sweep();
    await pause();
    expect(service.running).toEqual(['run']);
    job.finish({ previews: [] });
    await service.job('bandwidth');
  });
});

describe('runs', () => {
  test('stopping the loading of a kept recording leaves its outcome', async () => {
    const service = new FakeService();
    const recorded = service.launch().measure.record(RECORDING);
    const job = await service.job('record');
    job.emit({ kind: 'output', stream: 'stdout', text: 'hello' });
    job.finish({ exitStatus: 0, workloadPath: null });
    await recorded;

    const app = service.launch();
    const [run] = app.activities.state.all;
    service.disk = new Promise(() => undefined);
    app.show(run);
    expect(run.state.status).toBe('loading');
    run.rename('Renamed');
    run.stop();
    await run.ended;
    expect([run.state.status, service.summaries.get(run.id).status]).toEqual(['done', 'done']);

    service.disk = Promise.resolve();
    await app.activities.choose(run);
    expect(run.state).toMatchObject({
      title: 'Renamed',
      status: 'done',
      output: [{ text: 'hello' }],
    });
  });

  test('a run whose expectation fails still has its buffers', async () => {
    const { app, service } = await launchWith();
    const ran = app.measure.run();
    const job = await service.job('run');
    job.emit({ kind: 'previews', previews: [{ name: 'out' }] });
    job.fail({ kind: 'wrong-output', message: 'out is wrong.' });
    await ran;
    expect(app.run.state).toMatchObject({ status: 'failed', previews: [{ name: 'out' }] });
  });

  test('each run has its own selection, and a closed one holds nothing', async () => {
    const service = new FakeService();
    const app = service.launch();
    const [first, second] = await openTraces(app, service, 100, 200);
    second.select({ kind: 'command', row: 0 });
    expect(first.state.selection).toBeNull();
    expect([first, second].map(({ viewport }) => viewport.getState().extent.end)).toEqual([
      100, 200,
    ]);
    app.activities.close(second);
    expect(second.state).toMatchObject({ trace: null, selection: null });
    expect(app.run).toBe(first);

    app.notices.state.all.at(-1).action.run();
    await until(() => expect(app.run.state).toMatchObject({ title: '200.json', loaded: true }));
  });

  test('only eight stay in memory, and the others are read again when chosen', async () => {
    const service = new FakeService();
    const app = service.launch();
    const runs = await openTraces(app, service, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    const unloaded = () =>
      runs.filter(({ state }) => !state.trace).map(({ state }) => state.elapsedNs);
    expect(unloaded()).toEqual([1]);
    await app.activities.choose(runs[0]);
    expect(unloaded()).toEqual([2]);
  });

  test('a file that is exported over shows its new numbers', async () => {
    const service = new FakeService();
    const app = service.launch();
    const [first] = await openTraces(app, service, 100, 200);
    service.savePath = '/t/100.json';
    await app.export(EXPORTS[0]);
    expect(first.state.elapsedNs).toBe(200);
  });

  test('a row shows no old numbers once its file holds others, or something else', async () => {
    const service = new FakeService();
    const app = service.launch();
    const [first] = await openTraces(app, service, 100, 200, 300);
    first.rename('Mine');
    service.files.set('/t/100.json', traceText(150));
    await app.openFiles(['/t/100.json']);
    service.savePath = '/t/200.json';
    await app.export(EXPORTS[2]);
    const rows = ({ activities }) =>
      activities.state.all.map(({ state }) => [state.title, state.elapsedNs]);
    expect(rows(app)).toEqual([
      ['Mine', 150],
      ['300.json', 300],
    ]);

    service.files.set('/t/300.json', 'Buy milk');
    const later = service.launch();
    await later.activities.choose(later.activities.state.all[1]);
    expect(rows(later)).toEqual([
      ['Mine', 150],
      ['300.json', null],
    ]);
  });

  test('an export replaces its own file only where nothing is lost, and never a source', async () => {
    const { app, service } = await launchWith();
    const [json, chrome] = EXPORTS;
    const replaces = (path, how) => {
      service.savePath = path;
      return app.export(how).then(
        () => true,
        () => false,
      );
    };
    await openTraces(app, service, 100);
    expect([await replaces('/t/100.json', json), await replaces('/t/100.json', chrome)]).toEqual([
      true,
      false,
    ]);
    const events = [{ ph: 'X', cat: 'kernel', name: 'k', pid: 0, tid: 7, ts: 0, dur: 1 }];
    service.files.set('/t/chrome.json', JSON.stringify({ traceEvents: events }));
    service.files.set('/t/cut.json', traceText(100).trimEnd().slice(0, -3));
    for (const path of ['/t/chrome.json', '/t/cut.json']) {
      await app.openFiles([path]);
      expect([app.run.state.source.path, await replaces(path, json)]).toEqual([path, false]);
    }

    await runFor(app, service, 100);
    service.files.set('/k/b.cl', '');
    await app.workbench.open('/k/b.cl');
    expect([await replaces('/k/a.cl', json), await replaces('/k/b.cl', json)]).toEqual([
      false,
      false,
    ]);

    void app.measure.record({
      program: '/bin/python',
      args: ['prog.py', '--in=a.csv'],
      folder: '/p',
    });
    expect(app.run.inputs.map(({ path }) => path)).toEqual([
      '/bin/python',
      '/p/prog.py',
      '/p/a.csv',
    ]);
  });

  test('a picture’s caption tells what was run, where, and that it was stopped', async () => {
    const { app, service } = await launchWith();
    app.workbench.updateForm({ global: '64' });
    await runFor(app, service, 100, (job) => job.onStop());
    expect(app.caption).toEqual({
      subject: 'a.cl kernel=a global=64 · First, Fake 1',
      warnings: [
        'It did not reach its end, so this is only a part.',
        expect.stringContaining('Hazards were not checked'),
      ],
    });
  });

  test('a file that cannot be read leaves a message, and the run that was shown', async () => {
    const service = new FakeService();
    const app = service.launch();
    const [first] = await openTraces(app, service, 100);
    await app.openFiles(['/t/gone.json']);
    expect([app.run, titles(app)]).toEqual([first, ['100.json']]);
    expect(app.notices.state.all).toMatchObject([{ message: 'There is no file /t/gone.json.' }]);
  });
});
