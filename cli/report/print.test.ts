import { expect, test } from 'vitest';
import { drawn, MS } from '#core/analysis/testing/drawing.ts';
import { makeTrace } from '#core/trace/testing/make-trace.ts';
import { reportAsJson } from './json.ts';
import { formatReport } from './print.ts';
import { textTimeline } from './text-timeline.ts';

test('the JSON names commands by id, not by row', () => {
  const { trace, analysis } = drawn('o0 |aaabb', {
    a: { id: 70, writes: 'x' },
    b: { id: 5, reads: 'x' },
  });
  expect(reportAsJson(trace, analysis)).toMatchObject({
    commandCount: 2,
    elapsedNs: 5 * MS,
    overlapNs: 0,
    criticalPath: [5],
    hazards: [{ commands: [70, 5], bufferName: 'x' }],
    findings: [{ code: 'hazard', commands: [70, 5] }],
    warnings: [],
  });
});

test('the text timeline draws each kind where it ran', () => {
  const { trace, analysis } = drawn(
    `q0 |a c
     q1 | b`,
    { a: { type: 'write' }, c: { type: 'read' } },
  );
  const [upper, lower, , legend] = textTimeline(trace, analysis);
  expect(upper).toMatch(/^queue 0 +│(▲{15,}).? +.?▼{15,}│$/);
  expect(lower.indexOf('█')).toBeGreaterThanOrEqual(upper.lastIndexOf('▲'));
  expect(lower.lastIndexOf('█')).toBeLessThanOrEqual(upper.indexOf('▼'));
  expect(legend).toContain('█ kernel   ▲ upload   ▼ download');
});

test('no name can put a control character or a line of its own in the report', () => {
  const name = '\x1b[2J\x01\x9b\r\nforged';
  const { trace } = drawn(
    'o0 |aabb',
    { a: { name, writes: 'x' }, b: { name, reads: 'x' } },
    {
      meta: { title: name },
      devices: [{ id: 0, name, timing: 'device' }],
      queues: [{ name, outOfOrder: true }],
      buffers: [{ id: 0, name }],
      warnings: [{ code: 'x', message: name }],
    },
  );
  const report = formatReport(trace);
  expect(report).toContain('\\x1b[2J\\x01\\x9b\\x0d\\x0aforged');
  expect(report).not.toMatch(/(?!\n)\p{Cc}|^forged/mu);
});

test('processes are told apart, and what is unknown is null', () => {
  const { trace, analysis } = drawn(
    'q0 |aa\no1 |bbb',
    {},
    {
      processes: [
        { id: 0, name: 'solver', pid: 41, rank: 0, host: 'n1' },
        { id: 1, name: 'viewer' },
      ],
      queues: [{ process: 0 }, { process: 1, outOfOrder: true, orderUnknown: true }],
    },
  );
  expect(reportAsJson(trace, analysis)).toMatchObject({
    processes: [
      { name: 'solver', pid: 41, rank: 0, host: 'n1' },
      { name: 'viewer', pid: null, rank: null, host: null },
    ],
    queues: [{ outOfOrder: false }, { outOfOrder: null }],
  });
  const report = formatReport(trace);
  expect(report).toMatch(/^rank 0\nqueue 0 .*\nviewer\nqueue 1 /m);
  expect(report).toMatch(/^viewer · queue 1 .* unknown +unknown +no$/m);
  expect(report).toContain('The path is that of viewer, which ends last.');
  expect(report).toContain('does not tell whether queues run in order');
});

test('host timing is labelled, and an empty trace makes no claims', () => {
  const { trace } = drawn('q0 |a', {}, { devices: [{ id: 0, name: 'llvmpipe', timing: 'host' }] });
  expect(formatReport(trace)).toContain('llvmpipe (host-timed)');
  expect(formatReport(makeTrace())).toBe('Test device · 0 commands');
});
