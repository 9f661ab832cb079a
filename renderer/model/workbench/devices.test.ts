import { expect, test } from 'vitest';
import { built, launchWith, until } from '../testing/fake-service.ts';

/** The same model as this computer's first. */
const LISTING = {
  devices: [{ index: 0, name: 'First', type: 'cpu', platform: 'Fake', driver: '1', host: 'box' }],
  problems: [],
};

async function withBox() {
  const { app, service } = await launchWith();
  await app.machines.save({ destination: 'box' });
  const using = app.devices.useMachine('box');
  (await service.job('devices')).finish(LISTING);
  await using;
  await built(app);
  return { app, service };
}

test('jobs go to the machine of the chosen device, until that is removed', async () => {
  const { app, service } = await withBox();
  void app.measure.run();
  expect(await service.job('run')).toMatchObject({ host: 'box', request: { device: '0' } });
  expect(app.run.state.device).toMatchObject({ name: 'First', host: 'box', twin: undefined });
  await app.machines.remove('box');
  expect(app.devices.choice).toBe('0');
  expect(app.devices.state.devices).toHaveLength(2);
});

test('after a restart a run waits for its machine, and never goes to another in silence', async () => {
  const { service } = await withBox();
  const app = service.launch();
  const opening = app.workbench.open('/k/a.cl');
  const listing = await service.job('devices');
  await until(() => expect(app.devices.state).toMatchObject({ listing: false, awaited: 'box' }));
  expect(app.workbench.state.building).toBe(true);
  listing.fail({ kind: 'machine', message: 'It does not answer.' });
  await opening;
  await built(app);
  expect(app.devices.choice).toBe('0');
  expect(app.notices.state.all).toMatchObject([
    { message: 'It does not answer.', hint: 'First is in use instead.' },
  ]);
  expect(service.settings.deviceHost).toBe('box');
});

test('a machine that keeps the user waiting holds up no device of this computer', async () => {
  const { app, service } = await launchWith();
  await app.machines.save({ destination: 'box' });
  const using = app.devices.useMachine('box');
  const listing = await service.job('devices');
  app.devices.choose(app.devices.state.devices[1]);
  void app.measure.run();
  expect(await service.job('run')).toMatchObject({ host: undefined, request: { device: '1' } });
  listing.finish(LISTING);
  await using;
  expect(app.devices.choice).toBe('1');
});
