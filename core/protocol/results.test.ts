import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { analyse } from '../analysis/analyse.ts';
import { EXPORT_FORMATS } from '../formats/export.ts';
import { compareTraces } from '../studies/compare/traces.ts';
import { makeTrace } from '../trace/testing/make-trace.ts';
import { readSaved, resultToText, type Result } from './results.ts';
import { tuningSoFar } from '../studies/tune/model.ts';

const textOf = (result) => [...resultToText(result)].join('');
const traceText = (trace) => trace && [...EXPORT_FORMATS.json.write(trace)].join('');

function read(contents: string | Uint8Array) {
  return readSaved(
    (async function* () {
      const bytes = Buffer.from(contents);
      for (let at = 0; at < bytes.length; at += 7) yield bytes.subarray(at, at + 7);
    })(),
  );
}

const provenance = {
  measuredAt: '2026-01-01T00:00:00Z',
  device: { name: 'A', platform: 'P', driver: '1' },
  path: '/k/é.cl',
  sources: { '/k/é.cl': '// "format": "clscope-trace"\n}' },
};
const traces = [[], [{ code: 'cut-off', message: 'It is cut off.' }]].map((warnings) =>
  makeTrace({ commands: [{ name: 'é', start: 0, end: 100 }], warnings }),
);
const comparison: Result = {
  kind: 'compare',
  title: '=<img> "é"',
  provenance,
  comparison: compareTraces(
    traces.map((trace, place) => ({ name: `run ${place}`, trace, analysis: analyse(trace) })),
  ),
  hostCode: ['a();', 'b();'],
  traces: [traces[0], null],
};

const subject = {
  kernel: 'k',
  kernels: ['k'],
  program: 'main',
  device: 'A',
  global: [64],
  local: null,
  medianNs: 9,
};
const trials = [7, 5].map((ns) => ({
  local: [ns],
  defines: {},
  parameters: { tile: ns },
  flags: [],
  status: 'ok' as const,
  medianNs: ns,
  minNs: ns,
  maxNs: ns,
  problem: null,
}));
const tuning: Result = {
  kind: 'tune',
  title: 'k',
  provenance,
  tuning: tuningSoFar(subject, trials),
};

test('a comparison comes back with its traces', async () => {
  const back = await read(textOf(comparison));
  expect(JSON.parse(textOf(back))).toEqual(JSON.parse(textOf(comparison)));
  expect(back).toMatchObject({ kind: 'compare', provenance, hostCode: ['a();', 'b();'] });
  expect(back.traces.map(traceText)).toEqual([traceText(traces[0]), null]);
});

test.each([
  ['as written', (text) => text],
  ['gzipped', (text) => gzipSync(text)],
  ['with a mark and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['as UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['on one line', (text) => JSON.stringify(JSON.parse(text))],
])('a tuning comes back %s', async (_how, save) => {
  expect(await read(save(textOf(tuning)))).toEqual(tuning);
});

test('a tuning that ended early claims no gain', () => {
  expect(tuning.tuning).toMatchObject({ best: { local: [5] }, gain: null });
  expect(tuning.tuning.notes[0]).toContain('unconfirmed');
});

test('a tuning of the first release opens, with no parameters or flags', async () => {
  const newer = ['parameters', 'flags', 'skipped', 'inexact', 'ending'];
  const text = JSON.stringify(JSON.parse(textOf(tuning)), (key, value) =>
    newer.includes(key) ? undefined : value,
  );
  expect((await read(text)).tuning).toMatchObject({
    trials: [{ local: [7] }, { local: [5] }],
    best: { local: [5], parameters: {}, flags: [] },
    skipped: [],
  });
});

test.each([
  [(text) => text.slice(0, -20), 'cut off or damaged'],
  [(text) => text.replace('"version": 1', '"version": 2'), 'newer clscope'],
  [(text) => text.replace(/"baseline": \d/, '"baseline": 9'), 'damaged at "comparison"'],
])('a file that cannot be trusted is refused with the cause', async (spoil, message) => {
  await expect(read(spoil(textOf(comparison)))).rejects.toThrow(message);
});

test('a trace is told from a result, and from another tool’s trace', async () => {
  expect(await read(traceText(traces[0]))).toMatchObject({ kind: 'trace', isOurs: true });
  const chrome = '[{"ph":"X","name":"k","pid":1,"tid":1,"ts":0,"dur":5}]';
  expect(await read(chrome)).toMatchObject({ kind: 'trace', isOurs: false });
});
