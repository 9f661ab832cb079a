import { describe, expect, test } from 'vitest';
import { describeVerdict } from '#core/studies/compare/wording.ts';
import { built, FakeService, launchWith } from '../testing/fake-service.ts';
import { launchWithTwins, openTraces, runFor, titles } from '../testing/runs.ts';
import { captionOf } from './caption.ts';
import { EXPORTS } from './export.ts';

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
