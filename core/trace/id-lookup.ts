import { inputError } from '../base/errors.ts';
import { NONE } from './model.ts';
import { sortedOrder } from './row-order.ts';

/** Finds a command's row from its id, or NONE. A Map would be slower, and ends at 2^24 entries. */
export function idLookup(ids: Float64Array): (id: number) => number {
  const first = ids[0];
  let consecutive = 0;
  while (consecutive < ids.length && ids[consecutive] === first + consecutive) consecutive++;
  if (consecutive === ids.length) {
    return (id) => (ids[id - first] === id ? id - first : NONE);
  }

  const order = sortedOrder(ids);
  const sorted = order ? Float64Array.from(order, (row) => ids[row]) : ids;
  for (let i = 1; i < sorted.length; i++) {
    if (sorted[i] === sorted[i - 1])
      throw inputError(`Two commands have the id ${sorted[i]}.`, 'Ids must be unique.');
  }
  return (id) => {
    let low = 0;
    let high = sorted.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (sorted[middle] < id) low = middle + 1;
      else high = middle;
    }
    if (sorted[low] !== id) return NONE;
    return order ? order[low] : low;
  };
}
