import { describe, expect, test } from 'vitest';
import { analyse } from '#core/analysis/analyse.ts';
import { EXPORT_FORMATS } from '#core/formats/export.ts';
import { resultToText } from '#core/protocol/results.ts';
import { describeVerdict } from '#core/studies/compare/wording.ts';
import { sweepToText } from '#core/studies/bandwidth/sweep.ts';
import { indexTrace } from '#core/timeline/index.ts';
import { makeTrace } from '#core/trace/testing/make-trace.ts';
import { built, FakeService, launchWith, until } from '../testing/fake-service.ts';
import { captionOf } from './caption.ts';
import { EXPORTS } from './export.ts';

const RECORDING = { program: '/bin/prog', args: [], folder: '/' };
const titles = (app) => app.activities.state.all.map(({ state }) => state.title);
const pause = () => new Promise((resolve) => setTimeout(resolve, 20));

function traceText(ns, device = 'First') {
  const trace = makeTrace({ commands: [{ name: 'k', start: 0, end: ns }] });
  trace.devices[0].name = device;
  return [...EXPORT_FORMATS.json.write(trace)].join('');
}

async function openTraces(app, service, ...durations) {
  for (const ns of durations) {
    service.files.set(`/t/${ns}.json`, traceText(ns));
    await app.openFiles([`/t/${ns}.json`]);
  }
  return app.activities.ofKind('trace').toReversed();
}

const point = {
  ...{ direction: 'to-device', memory: 'pinned', bytes: 1024, samples: 1, zeroCopy: false },
  ...{ medianNs: 1, bytesPerSecond: 1, lowBytesPerSecond: 1, highBytesPerSecond: 1 },
};
const sweepOf = (name, points) => ({
  device: { name, platform: 'Fake', driver: '1', timing: 'device' },
  measuredAt: '2026-01-01T00:00:00Z',
  points,
  notes: [],
});

const subject = {
  kernel: 'a',
  kernels: ['a'],
  program: 'main',
  device: 'First',
  global: [64],
  local: null,
  medianNs: 9,
};
const trial = (size) => ({
  ...{ local: [size], defines: {}, parameters: {}, flags: [], status: 'ok', problem: null },
  ...{ medianNs: size, minNs: size, maxNs: size },
});

/** A tuning that has two trials, and has not ended. */
async function startTuning(app, service) {
  void app.measure.tune();
  const job = await service.job('tune');
  job.emit(
    { kind: 'measuring', provenance: app.workbench.present },
    { kind: 'subject', subject },
    ...[8, 4].map((size) => ({ kind: 'trial', trial: trial(size) })),
  );
  const activity = app.activities.shown('tune');
  await until(() => expect(activity.state.tuning.trials).toHaveLength(2));
  return activity;
}

/** Two devices of one name, and `/k/a.cl` open. */
async function launchWithTwins() {
  const service = new FakeService();
  service.devices = service.devices.map((device) => ({ ...device, name: 'First' }));
  service.files.set('/k/a.cl', 'kernel void a(global int* out) {}');
  const app = service.launch();
  await app.workbench.open('/k/a.cl');
  await built(app);
  return { service, app };
}

/** Runs the open kernel, whose one command takes `ns` in each of 9 repeats. */
async function runFor(app, service, ns, end = (job) => job.finish({ previews: [] })) {
  const ran = app.measure.run();
  const job = await service.job('run');
  const { run } = app;
  const trace = makeTrace({ commands: [{ name: 'a', start: 0, end: ns }] });
  trace.devices[0].name = 'First';
  const analysis = { ...analyse(trace), repeatsNs: Array(9).fill(ns) };
  job.emit(
    { kind: 'measuring', provenance: app.workbench.present },
    { kind: 'indexed', number: 0, trace, index: indexTrace(trace) },
    { kind: 'analysed', number: 0, analysis },
  );
  end(job);
  await ran;
  return run;
}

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

describe('comparisons', () => {
  async function compared() {
    const service = new FakeService();
    const app = service.launch();
    await app.activities.compareRuns(await openTraces(app, service, 100, 200));
    const comparison = app.activities.shown('compare');
    await comparison.ended;
    return { service, app, comparison };
  }
  const mediansOf = ({ state }) =>
    state.compared.comparison.results.map(({ medianNs }) => medianNs);

  test('one outlives its runs and a restart, and each of its traces is listed once', async () => {
    const { service, app: before } = await compared();
    for (const run of before.activities.ofKind('trace')) before.activities.close(run);
    before.activities.forgetClosed();

    for (let restart = 0; restart < 2; restart++) {
      const { activities } = service.launch();
      const [comparison] = activities.ofKind('compare');
      await activities.choose(comparison);
      expect(mediansOf(comparison)).toEqual([100, 200]);
      const [run] = await Promise.all(
        [1, 1].map((place) => activities.chooseCompared(comparison, place)),
      );
      await run.ended;
      expect(activities.ofKind('trace').map(({ state }) => state.elapsedNs)).toEqual([200]);
    }
  });

  async function verdictOn(app, ...runs) {
    await app.activities.compareRuns(runs);
    const comparison = app.activities.shown('compare');
    await comparison.ended;
    const { compared } = comparison.state;
    return describeVerdict(compared.comparison, compared.runs);
  }

  test('two runs of a kernel are a before and an after, with what differs', async () => {
    const { app, service } = await launchWithTwins();
    const before = await runFor(app, service, 100);
    app.workbench.documents.edit('/k/a.cl', 'kernel void a(global int* out) { slow(); }');
    app.workbench.updateForm({ global: '64' });
    app.devices.choose(app.devices.state.devices[1]);
    await built(app);
    const verdict = await verdictOn(app, before, await runFor(app, service, 2500));
    expect(verdict.outcome).toBe('loss');
    expect(verdict.headline).toContain('After takes 25.00 times as long as Before');
    expect(verdict.details).toContain(
      'What changed: a.cl (lines: +1 −1); global default → 64; First (1) → First (2).',
    );

    const { activities } = service.launch();
    const [kept] = activities.ofKind('compare');
    expect(kept.state).toMatchObject({
      title: 'Before and after: a · in-order',
      note: '25.00× the time: slower',
    });
    await activities.choose(kept);
    expect(kept.state.compared.comparison.edits[0].lines).toEqual([
      '@@ line 1',
      '-kernel void a(global int* out) {}',
      '+kernel void a(global int* out) { slow(); }',
    ]);
    expect(captionOf(kept).subject).toContain('a.cl kernel=a global=64');
  });

  test.each([
    ['partial', (job) => job.onStop()],
    ['partial', (job) => job.fail({ kind: 'crash', message: 'It crashed.' })],
    ['wrong', (job) => job.fail({ kind: 'wrong-output', message: 'out is wrong.' })],
  ])('a faster run that is %s wins nothing', async (word, end) => {
    const { app, service } = await launchWith();
    const runs = [await runFor(app, service, 2500), await runFor(app, service, 100, end)];
    const { outcome, details } = await verdictOn(app, ...runs);
    expect([outcome, details[0]]).toEqual(['fault', expect.stringContaining(`After is ${word}`)]);
  });

  test('Export saves what is on screen, which opens as what it is', async () => {
    const { service, app, comparison } = await compared();
    const formatSaved = async () => {
      service.savePath = '/t/saved.json';
      await app.export(EXPORTS[0]);
      return JSON.parse(service.files.get('/t/saved.json')).format;
    };
    expect(await formatSaved()).toBe('clscope-trace');
    app.show(comparison);
    expect(await formatSaved()).toBe('clscope-comparison');

    await app.openFiles(['/t/saved.json']);
    expect(app.onScreen.state.title).toBe('saved.json');
    expect(mediansOf(app.onScreen)).toEqual([100, 200]);
    expect(titles(app)).toHaveLength(4);
    expect(app.notices.state.all.filter(({ tone }) => tone === 'problem')).toEqual([]);
  });
});

describe('tunings', () => {
  test('the trials survive a crash', async () => {
    const { app, service } = await launchWith();
    await startTuning(app, service);
    const { activities } = service.launch();
    const [tuning] = activities.ofKind('tune');
    await activities.choose(tuning);
    expect(tuning.state).toMatchObject({
      status: 'stopped',
      tuning: { best: trial(4), gain: null },
    });
  });

  test('one goes stale with the size, the source or the device, and is then not applied', async () => {
    const { app, service } = await launchWith();
    const { workbench, measure, devices } = app;
    const tuning = await startTuning(app, service);
    tuning.stop();
    await tuning.ended;
    expect(measure.changesSince(tuning)).toEqual([]);

    workbench.updateForm({ global: '6' });
    workbench.documents.edit('/k/a.cl', 'kernel void a() {}');
    devices.choose(devices.state.devices[1]);
    expect(measure.changesSince(tuning)).toEqual(['a.cl', 'global default → 6', 'First → Second']);
    measure.applyTrial(tuning, trial(4));
    expect(workbench.state.form.local).toBeUndefined();
  });

  test('its row is marked after a restart without being read, also for a twin device', async () => {
    const { app: first, service } = await launchWithTwins();
    await startTuning(first, service);
    const app = service.launch();
    await app.workbench.open('/k/a.cl');
    await built(app);
    const [tuning] = app.activities.state.all;
    expect(app.measure.changesSince(tuning)).toEqual([]);
    app.workbench.documents.edit('/k/a.cl', 'kernel void a(global int* put) {}');
    app.devices.choose(app.devices.state.devices[1]);
    expect([tuning.state.loaded, app.measure.changesSince(tuning)]).toEqual([
      false,
      ['a.cl', 'First (1) → First (2)'],
    ]);
  });

  test('one that names no kernel, as from the command line, is not applied to another', async () => {
    const { app, service } = await launchWith('kernel void a() {}\nkernel void b() {}');
    const provenance = { ...app.workbench.present, form: {} };
    const tuning = { subject, trials: [trial(4)], best: trial(4), gain: null, notes: [] };
    service.files.set(
      '/t/t.json',
      [...resultToText({ kind: 'tune', title: '', provenance, tuning })].join(''),
    );
    await app.openFiles(['/t/t.json']);
    app.workbench.chooseKernel('b');
    expect(app.measure.changesSince(app.onScreen)).toEqual(['kernel a → b']);
  });

  test('applying one trial leaves the others to be applied', async () => {
    const { app, service } = await launchWith();
    const tuning = await startTuning(app, service);
    tuning.stop();
    for (const size of [4, 8]) {
      app.measure.applyTrial(tuning, trial(size));
      await built(app);
      expect(app.workbench.state.form.local).toBe(String(size));
    }
  });
});

describe('sweeps', () => {
  async function sweep(app, service, name, points, isWhole = true) {
    const ended = app.measure.sweep();
    const job = await service.job('bandwidth');
    job.emit({ kind: 'sweep', sweep: sweepOf(name, []) }, { kind: 'point', point });
    await pause();
    expect(app.sweep.state.status).toBe('running');
    if (isWhole) job.finish(sweepOf(name, points));
    else job.onStop();
    await ended;
    await pause();
  }

  test('each device has its own, and Stop keeps the last whole one', async () => {
    const { app, service } = await launchWith();
    const [first, second] = app.devices.state.devices;
    await sweep(app, service, 'First', [point, point]);
    await sweep(app, service, 'First', [], false);
    expect(app.sweep.state.sweep).toEqual(sweepOf('First', [point, point]));

    app.devices.choose(second);
    expect(app.sweep).toBeNull();
    await sweep(app, service, 'Second', [point]);
    await openTraces(app, service, 100);
    expect([app.sweep, app.sweepOfRun].map(({ state }) => state.device.name)).toEqual([
      'Second',
      'First',
    ]);
    app.devices.choose(first);
    expect(app.sweep.state.device.name).toBe('First');

    service.files.set('/t/other.json', traceText(100, 'Third'));
    await app.openFiles(['/t/other.json']);
    expect(app.sweepOfRun).toBeNull();
  });

  test('two devices of one name have one each, and a trace that names only that has neither', async () => {
    const { app, service } = await launchWithTwins();
    await sweep(app, service, 'First', [point]);
    const ofFirst = app.sweep;
    app.devices.choose(app.devices.state.devices[1]);
    await runFor(app, service, 100);
    expect([app.sweep, app.sweepOfRun]).toEqual([null, null]);
    await sweep(app, service, 'First', [point, point]);
    expect(app.sweepOfRun.state.title).toBe('Bandwidth of First (2)');
    app.devices.choose(app.devices.state.devices[0]);
    expect(app.sweep).toBe(ofFirst);
    await openTraces(app, service, 100);
    expect(app.sweepOfRun).toBeNull();
  });

  test('a part that is saved and opened is still a part, and a new driver makes one stale', async () => {
    const { app, service } = await launchWith();
    await sweep(app, service, 'First', [point, point]);
    await sweep(app, service, 'First', [], false);
    const [part, whole] = app.activities.state.all;
    app.show(part);
    service.savePath = '/t/part.json';
    await app.export(EXPORTS[0]);
    await app.openFiles(['/t/part.json']);
    expect(app.onScreen.state).toMatchObject({ title: 'part.json', status: 'stopped' });
    expect(app.activities.sweepOf(app.measure.device)).toBe(whole);

    service.devices = service.devices.map((device) => ({ ...device, driver: '2' }));
    await app.devices.listAgain();
    expect(app.measure.changesSince(whole)).toEqual(['driver 1 → 2']);
  });

  test('the sweep in the settings of the first release becomes a row, once', async () => {
    const service = new FakeService();
    service.settings['bandwidth-sweep'] = sweepToText(sweepOf('First', [point]));
    service.launch();
    await until(() =>
      expect([service.summaries.size, service.settings['bandwidth-sweep']]).toEqual([1, null]),
    );
    const app = service.launch();
    await app.devices.listed();
    app.layout.showView('bandwidth');
    await until(() => expect(app.sweep.state.sweep).toEqual(sweepOf('First', [point])));
    expect(titles(app)).toEqual(['Bandwidth of First']);
  });
});
