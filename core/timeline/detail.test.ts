import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { listAt } from '../trace/model.ts';
import {
  bucketAt,
  buildLayer,
  forEachBucket,
  type Bucket,
  type Layer,
  type TimeRange,
} from './detail.ts';
import { indexTrace } from './index.ts';
import { packSpans, type Spans } from '../trace/lanes.ts';
import { highlightOf } from './subset.ts';
import { arbitraryRange, arbitraryTrace } from '../trace/testing/arbitrary-trace.ts';

function oneLane(lengths: [gap: number, ns: number][]): { spans: Spans; layer: Layer } {
  const spans = { start: new Float64Array(lengths.length), end: new Float64Array(lengths.length) };
  lengths.forEach(([gap, ns], row) => {
    spans.start[row] = (spans.end[row - 1] ?? 0) + gap;
    spans.end[row] = spans.start[row] + ns;
  });
  return {
    spans,
    layer: buildLayer(packSpans(spans, { of: new Int32Array(lengths.length), count: 1 }), spans),
  };
}

function bucketsOf(layer: Layer, spans: Spans, range: TimeRange, bucketNs: number): Bucket[] {
  const buckets: Bucket[] = [];
  forEachBucket(layer, spans, 0, range, bucketNs, (bucket) => buckets.push({ ...bucket }));
  return buckets;
}

describe('forEachBucket', () => {
  it('covers the spans in sight once, in order, with true figures', () => {
    const length = fc.oneof(
      { arbitrary: fc.nat(2), weight: 100 },
      { arbitrary: fc.nat(300), weight: 1 },
    );
    const lengths = fc.array(fc.tuple(length, length), {
      minLength: 1,
      maxLength: 1500,
      size: 'max',
    });
    fc.assert(
      fc.property(
        lengths,
        arbitraryRange,
        fc.integer({ min: 1, max: 900 }),
        (lengths, range, bucketNs) => {
          const { spans, layer } = oneLane(lengths);
          const nsOf = (row: number) => spans.end[row] - spans.start[row];
          const inSight = [...layer.rows].filter(
            (row) => spans.end[row] >= range.start && spans.start[row] <= range.end,
          );
          for (const bucket of bucketsOf(layer, spans, range, bucketNs)) {
            const rows = inSight.splice(0, bucket.count);
            const longestNs = Math.max(...rows.map(nsOf));
            expect(bucket).toEqual({
              start: spans.start[rows[0]],
              end: spans.end[rows.at(-1)!],
              count: rows.length,
              busyNs: rows.reduce((sum, row) => sum + nsOf(row), 0),
              longestNs,
              longestRow: rows.find((row) => nsOf(row) === longestNs),
            });
            if (bucket.count > 1)
              expect(bucket.end - bucket.start).toBeLessThanOrEqual(2 * bucketNs);
            if (longestNs > bucketNs) expect(bucket.count).toBe(1);
          }
          expect(inSight).toEqual([]);
        },
      ),
    );
  });

  const crowd = oneLane(
    Array.from({ length: 1_000_000 }, (_, row) => [5, row === 654_321 ? 900 : 5]),
  );

  it.each([1e4, 1e5, 1e6, 2e7])(
    'keeps a lone long span in a view of %d ns, in a bounded number of buckets',
    (ns) => {
      const start = crowd.spans.start[654_321] - ns / 2;
      const buckets = bucketsOf(crowd.layer, crowd.spans, { start, end: start + ns }, ns / 1000);
      expect(buckets.map(({ longestRow }) => longestRow)).toContain(654_321);
      expect(buckets.length).toBeLessThanOrEqual(1005);
    },
  );

  it('reads few of a million spans to show them all', () => {
    let reads = 0;
    const start = new Proxy(crowd.spans.start, {
      get: (stamps, row) => (reads++, stamps[Number(row)]),
    });
    const buckets = bucketsOf(crowd.layer, { ...crowd.spans, start }, { start: 0, end: 2e7 }, 1e4);
    expect(buckets.reduce((sum, { count }) => sum + count, 0)).toBe(1_000_000);
    expect(reads).toBeLessThan(1000);
  });

  it('lets a span that never ended reach any later time', () => {
    const { spans, layer } = oneLane([
      [0, 10],
      [10, NaN],
    ]);
    expect(bucketsOf(layer, spans, { start: 1e9, end: 2e9 }, 1e6)).toMatchObject([
      { longestRow: 1, end: Infinity },
    ]);
  });
});

it('bucketAt finds what is under the pointer, or just beside it', () => {
  // 0: 0 to 100. 1: an instant at 200. 2: 300 to 310.
  const { spans, layer } = oneLane([
    [0, 100],
    [100, 0],
    [100, 10],
  ]);
  const rowAt = (time: number) => bucketAt(layer, spans, 0, time, 1, 3)?.longestRow ?? null;
  expect([50, 102, 150, 198, 203, 210, 305, 320].map(rowAt)).toEqual([
    0,
    0,
    null,
    1,
    1,
    null,
    2,
    null,
  ]);
});

it('a highlight keeps its rows in their lanes', () => {
  fc.assert(
    fc.property(arbitraryTrace, (trace) => {
      const index = indexTrace(trace);
      const { start, end } = trace.commands;
      const chosen = [...start.keys()].filter((row) => row % 3 !== 0).reverse();
      const lit = highlightOf(trace, index, chosen, []).commands;
      for (let lane = 0; lane + 1 < lit.laneStarts.length; lane++) {
        const [some, all] = [lit, index.commands].map((layer) => [
          ...listAt({ starts: layer.laneStarts, values: layer.rows }, lane),
        ]);
        const times = (row: number) => [start[row], end[row]];
        expect(some.map(times)).toEqual(all.filter((row) => row % 3 !== 0).map(times));
      }
    }),
  );
});
