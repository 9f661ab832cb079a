import { sharedColumn } from './columns.ts';
import { listAt, type RowLists } from './model.ts';
import { sortRows } from '../base/sorted-rows.ts';

/** Says which track each row is on. NONE, a user event's queue, means the last track. */
export interface Tracks {
  of: Int32Array | Uint16Array;
  count: number;
}

export function trackOf(tracks: Tracks, row: number): number {
  const track = tracks.of[row];
  return track < 0 ? tracks.count - 1 : track;
}

/** For each track, the rows that have the stamp, in its order. */
export function rowsByTrack({ of, count }: Tracks, stamp: Float64Array): RowLists {
  const starts = sharedColumn(Uint32Array, count + 1);
  for (let row = 0; row < stamp.length; row++) {
    if (!Number.isNaN(stamp[row])) starts[of[row] < 0 ? count : of[row] + 1]++;
  }
  for (let track = 0; track < count; track++) starts[track + 1] += starts[track];

  const values = sharedColumn(Uint32Array, starts[count]);
  const next = starts.slice();
  const latest = new Float64Array(count).fill(-Infinity);
  const unsorted = new Set<number>();
  for (let row = 0; row < stamp.length; row++) {
    const time = stamp[row];
    if (Number.isNaN(time)) continue;
    const track = of[row] < 0 ? count - 1 : of[row];
    values[next[track]++] = row;
    if (time >= latest[track]) {
      latest[track] = time;
    } else if (latest[track] < Infinity) {
      latest[track] = Infinity;
      unsorted.add(track);
    }
  }
  for (const track of unsorted) sortRows(listAt({ starts, values }, track), stamp);
  return { starts, values };
}
