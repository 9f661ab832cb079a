import fc from 'fast-check';
import { expect, it } from 'vitest';
import { TypeCode } from '../trace/model.ts';
import { makeTrace } from '../trace/testing/make-trace.ts';
import { binOf, distributionOf } from './distribution.ts';
import { searchTrace } from './search.ts';
import { arbitraryTrace, timedRows } from '../trace/testing/arbitrary-trace.ts';

const trace = makeTrace({
  commands: [
    { id: 10, name: 'Blur_rows', queued: 0, start: 50, end: 60 },
    { id: 11, name: 'blur_columns', queued: 1, status: 'failed' },
    { id: 12, name: 'image.*', type: 'write', queued: 2, start: 10, end: 20 },
    { id: 13, name: 'blur_rows', queued: 3, start: 30, end: 40 },
  ],
  hostCalls: [{ name: 'clFinish', start: 5, end: 70 }],
});

it.each([
  [' BLUR ', [13, 10, 11], 0],
  ['.*', [12], 0],
  ['write', [12], 0],
  ['failed', [11], 0],
  ['#13', [13], 0],
  ['finish', [], 1],
  ['', [], 0],
])('a search for "%s" finds %j, earliest first, and %d calls', (query, ids, calls) => {
  const found = searchTrace(trace, query);
  expect([...found.commands].map((row) => trace.commands.id[row])).toEqual(ids);
  expect(found.calls).toHaveLength(calls);
});

it('a distribution holds each timed command of the name in the bin of its duration', () => {
  fc.assert(
    fc.property(arbitraryTrace, (trace) => {
      const { name, type, start, end } = trace.commands;
      const nsOf = (row: number) => end[row] - start[row];
      const own = timedRows(trace).filter(
        (row) => name[row] === name[0] && type[row] === TypeCode.kernel,
      );
      const { edges, binStarts, rows, slowest } = distributionOf(trace, name[0], 'kernel');
      expect(rows).toHaveLength(own.length);
      for (let bin = 0; bin + 1 < edges.length; bin++) {
        const expected = own.filter((row) => nsOf(row) >= edges[bin] && nsOf(row) < edges[bin + 1]);
        expect([...rows.subarray(binStarts[bin], binStarts[bin + 1])]).toEqual(expected);
        expect(binOf(edges, edges[bin])).toBe(bin);
        if (expected.length > 0) expect(nsOf(slowest[bin])).toBe(Math.max(...expected.map(nsOf)));
      }
    }),
  );
});
