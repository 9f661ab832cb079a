import { describe, expect, test } from 'vitest';
import { resultToText } from '#core/protocol/results.ts';
import { built, launchWith, until } from '../testing/fake-service.ts';
import { launchWithTwins } from '../testing/runs.ts';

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
