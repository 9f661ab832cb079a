const SHORT_RUN = 16;

export function isSorted(rows: Uint32Array, key: Float64Array): boolean {
  for (let at = 0, last = -Infinity; at < rows.length; at++) {
    const value = key[rows[at]];
    if (value < last) return false;
    last = value;
  }
  return true;
}

/** Sorts rows in place, stably. Stamps come nearly in order, and then this takes linear time. */
export function sortRows(rows: Uint32Array, key: Float64Array): void {
  let spare: Uint32Array | undefined;

  function insert(from: number, to: number): void {
    for (let next = from + 1; next < to; next++) {
      const row = rows[next];
      let at = next;
      for (; at > from && key[rows[at - 1]] > key[row]; at--) rows[at] = rows[at - 1];
      rows[at] = row;
    }
  }

  function sort(from: number, to: number): void {
    if (to - from <= SHORT_RUN) return insert(from, to);
    const middle = (from + to) >>> 1;
    sort(from, middle);
    sort(middle, to);
    if (key[rows[middle - 1]] <= key[rows[middle]]) return;

    let at = firstAfter(rows, key, key[rows[middle]], from, middle);
    const size = middle - at;
    spare ??= new Uint32Array(rows.length >>> 1);
    for (let i = 0; i < size; i++) spare[i] = rows[at + i];
    for (let left = 0, right = middle; left < size; at++) {
      const takeRight = right < to && key[rows[right]] < key[spare[left]];
      rows[at] = takeRight ? rows[right++] : spare[left++];
    }
  }

  if (!isSorted(rows, key)) sort(0, rows.length);
}

/** The first position whose key is above `value`. A missing key counts as above everything. */
export function firstAfter(
  rows: Uint32Array,
  key: Float64Array,
  value: number,
  from = 0,
  to = rows.length,
): number {
  while (from < to) {
    const middle = (from + to) >>> 1;
    if (key[rows[middle]] <= value) from = middle + 1;
    else to = middle;
  }
  return from;
}

/** The first position whose key is `value` or above. */
export function firstFrom(
  rows: Uint32Array,
  key: Float64Array,
  value: number,
  from = 0,
  to = rows.length,
): number {
  while (from < to) {
    const middle = (from + to) >>> 1;
    if (key[rows[middle]] < value) from = middle + 1;
    else to = middle;
  }
  return from;
}
