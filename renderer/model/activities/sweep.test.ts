import { describe, expect, test } from 'vitest';
import { sweepToText } from '#core/studies/bandwidth/sweep.ts';
import { FakeService, launchWith, until } from '../testing/fake-service.ts';
import { launchWithTwins, openTraces, pause, runFor, titles, traceText } from '../testing/runs.ts';
import { EXPORTS } from './export.ts';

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
