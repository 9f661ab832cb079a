import { sharedColumn } from '../trace/columns.ts';
import { listAt, type RowLists } from '../trace/model.ts';
import { sortRows } from './sorted-rows.ts';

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
export function rowsByTrack(tracks: Tracks, stamp: Float64Array): RowLists {
  const starts = sharedColumn(Uint32Array, tracks.count + 1);
  for (let row = 0; row < stamp.length; row++) {
    if (!Number.isNaN(stamp[row])) starts[trackOf(tracks, row) + 1]++;
  }
  for (let track = 0; track < tracks.count; track++) starts[track + 1] += starts[track];

  const lists = { starts, values: sharedColumn(Uint32Array, starts[tracks.count]) };
  const next = starts.slice();
  for (let row = 0; row < stamp.length; row++) {
    if (!Number.isNaN(stamp[row])) lists.values[next[trackOf(tracks, row)]++] = row;
  }
  for (let track = 0; track < tracks.count; track++) sortRows(listAt(lists, track), stamp);
  return lists;
}
