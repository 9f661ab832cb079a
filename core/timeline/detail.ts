import { sharedColumn } from '../trace/columns.ts';
import { NONE, type Nanoseconds } from '../trace/model.ts';
import type { Lanes, Spans } from '../trace/lanes.ts';
import { firstAfter, firstFrom } from '../base/sorted-rows.ts';

export interface TimeRange {
  start: Nanoseconds;
  end: Nanoseconds;
}

/** Sums over equal blocks of `Lanes.rows`. A block that crosses two lanes is never read. */
interface Level {
  start: Float64Array;
  end: Float64Array;
  busyNs: Float64Array;
  longestNs: Float64Array;
  longestRow: Uint32Array;
}

/** Lanes that can be drawn at any zoom, for about 3 more bytes a span. */
export interface Layer extends Lanes {
  levels: Level[];
}

/** The spans of one lane that start within about one pixel. */
export interface Bucket extends TimeRange {
  count: number;
  busyNs: number;
  longestNs: number;
  longestRow: number;
}

/** A block of level k holds 16 × 4^k spans. */
const LEAF_BITS = 4;
const LEVEL_BITS = 2;

function endOf(spans: Spans, row: number): number {
  const end = spans.end[row];
  return Number.isNaN(end) ? Infinity : end;
}

function emptyBucket(): Bucket {
  return { start: 0, end: 0, count: 0, busyNs: 0, longestNs: 0, longestRow: NONE };
}

function addSpan(bucket: Bucket, spans: Spans, row: number): void {
  const start = spans.start[row];
  bucket.end = endOf(spans, row);
  const ns = bucket.end - start;
  if (bucket.count === 0 || ns > bucket.longestNs) {
    bucket.longestNs = ns;
    bucket.longestRow = row;
  }
  if (bucket.count === 0) {
    bucket.start = start;
    bucket.busyNs = 0;
  }
  bucket.busyNs += ns;
  bucket.count++;
}

/** The same as adding each to an empty bucket, in half the time. */
function sumSpans(bucket: Bucket, spans: Spans, rows: Uint32Array, from: number, to: number): void {
  let busyNs = 0;
  let longestNs = -1;
  for (let at = from; at < to; at++) {
    const ns = endOf(spans, rows[at]) - spans.start[rows[at]];
    busyNs += ns;
    if (ns <= longestNs) continue;
    longestNs = ns;
    bucket.longestRow = rows[at];
  }
  bucket.start = spans.start[rows[from]];
  bucket.end = endOf(spans, rows[to - 1]);
  bucket.busyNs = busyNs;
  bucket.longestNs = longestNs;
}

function addBlock(bucket: Bucket, level: Level, block: number, size: number): void {
  if (bucket.count === 0 || level.longestNs[block] > bucket.longestNs) {
    bucket.longestNs = level.longestNs[block];
    bucket.longestRow = level.longestRow[block];
  }
  if (bucket.count === 0) {
    bucket.start = level.start[block];
    bucket.busyNs = 0;
  }
  bucket.end = level.end[block];
  bucket.busyNs += level.busyNs[block];
  bucket.count += size;
}

export function buildLayer(lanes: Lanes, spans: Spans): Layer {
  const levels: Level[] = [];
  const bucket = emptyBucket();
  for (let blocks = lanes.rows.length >>> LEAF_BITS; blocks > 0; blocks >>>= LEVEL_BITS) {
    const below = levels.at(-1);
    const parts = 1 << (below ? LEVEL_BITS : LEAF_BITS);
    const level = {
      start: sharedColumn(Float64Array, blocks),
      end: sharedColumn(Float64Array, blocks),
      busyNs: sharedColumn(Float64Array, blocks),
      longestNs: sharedColumn(Float64Array, blocks),
      longestRow: sharedColumn(Uint32Array, blocks),
    };
    for (let block = 0; block < blocks; block++) {
      bucket.count = 0;
      if (below)
        for (let part = 0; part < parts; part++) addBlock(bucket, below, block * parts + part, 1);
      else sumSpans(bucket, spans, lanes.rows, block * parts, (block + 1) * parts);
      level.start[block] = bucket.start;
      level.end[block] = bucket.end;
      level.busyNs[block] = bucket.busyNs;
      level.longestNs[block] = bucket.longestNs;
      level.longestRow[block] = bucket.longestRow;
    }
    levels.push(level);
  }
  return { ...lanes, levels };
}

/** The positions in `lanes.rows` of the lane's spans that touch the range. */
export function positionsIn(
  { rows, laneStarts }: Lanes,
  spans: Spans,
  lane: number,
  range: TimeRange,
): [from: number, to: number] {
  const from = firstFrom(rows, spans.end, range.start, laneStarts[lane], laneStarts[lane + 1]);
  return [from, firstAfter(rows, spans.start, range.end, from, laneStarts[lane + 1])];
}

/**
 * Visits a lane's spans in the range, earliest first, with work that depends on the number of
 * buckets and not on the number of spans. A span longer than `bucketNs` has a bucket to itself, and
 * no other bucket is wider than twice that. The bucket object is reused between visits.
 */
export function forEachBucket(
  layer: Layer,
  spans: Spans,
  lane: number,
  range: TimeRange,
  bucketNs: number,
  visit: (bucket: Bucket) => void,
): void {
  const { rows, levels } = layer;
  const [from, to] = positionsIn(layer, spans, lane, range);
  const bucket = emptyBucket();
  let limit = -Infinity;

  for (let at = from; at < to;) {
    let depth = -1;
    let bits = 0;
    for (let next = LEAF_BITS; depth + 1 < levels.length; next += LEVEL_BITS) {
      const size = 1 << next;
      if ((at & (size - 1)) !== 0 || at + size > to) break;
      const above = levels[depth + 1];
      if (above.end[at >>> next] - above.start[at >>> next] > bucketNs) break;
      depth++;
      bits = next;
    }

    const start = depth < 0 ? spans.start[rows[at]] : levels[depth].start[at >>> bits];
    const isLong = depth < 0 && endOf(spans, rows[at]) - start > bucketNs;
    if (isLong || start >= limit) {
      if (bucket.count > 0) visit(bucket);
      bucket.count = 0;
      // Buckets lie on a fixed grid, so that their contents do not flicker while the view pans.
      limit = isLong ? -Infinity : (Math.floor(start / bucketNs) + 1) * bucketNs;
    }
    if (depth < 0) addSpan(bucket, spans, rows[at]);
    else addBlock(bucket, levels[depth], at >>> bits, 1 << bits);
    at += 1 << bits;
  }
  if (bucket.count > 0) visit(bucket);
}

/** What the pointer is on: the bucket nearest to `time`, if one lies within `reachNs` of it. */
export function bucketAt(
  layer: Layer,
  spans: Spans,
  lane: number,
  time: Nanoseconds,
  bucketNs: number,
  reachNs: number,
): Bucket | null {
  const margin = reachNs + 2 * bucketNs;
  const range = { start: time - margin, end: time + margin };
  let nearest: Bucket | null = null;
  let least = reachNs;
  forEachBucket(layer, spans, lane, range, bucketNs, (bucket) => {
    // A span thinner than a pixel is drawn a pixel wide, and is picked over a long neighbour.
    const end = Math.max(bucket.end, bucket.start + bucketNs);
    const distance = Math.max(bucket.start - time, time - end, 0);
    if (nearest ? distance >= least : distance > least) return;
    least = distance;
    nearest = { ...bucket };
  });
  return nearest;
}
