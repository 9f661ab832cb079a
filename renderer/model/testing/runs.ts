import { analyse } from '#core/analysis/analyse.ts';
import { EXPORT_FORMATS } from '#core/formats/export.ts';
import { indexTrace } from '#core/timeline/index.ts';
import { makeTrace } from '#core/trace/testing/make-trace.ts';
import { built, FakeService } from './fake-service.ts';

export const titles = (app) => app.activities.state.all.map(({ state }) => state.title);
export const pause = () => new Promise((resolve) => setTimeout(resolve, 20));

export function traceText(ns, device = 'First') {
  const trace = makeTrace({ commands: [{ name: 'k', start: 0, end: ns }] });
  trace.devices[0].name = device;
  return [...EXPORT_FORMATS.json.write(trace)].join('');
}

export async function openTraces(app, service, ...durations) {
  for (const ns of durations) {
    service.files.set(`/t/${ns}.json`, traceText(ns));
    await app.openFiles([`/t/${ns}.json`]);
  }
  return app.activities.ofKind('trace').toReversed();
}

/** Two devices of one name, and `/k/a.cl` open. */
export async function launchWithTwins() {
  const service = new FakeService();
  service.devices = service.devices.map((device) => ({ ...device, name: 'First' }));
  service.files.set('/k/a.cl', 'kernel void a(global int* out) {}');
  const app = service.launch();
  await app.workbench.open('/k/a.cl');
  await built(app);
  return { service, app };
}

/** Runs the open kernel, whose one command takes `ns` in each of 9 repeats. */
export async function runFor(app, service, ns, end = (job) => job.finish({ previews: [] })) {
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
