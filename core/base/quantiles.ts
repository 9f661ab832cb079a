/** Puts the k-th smallest value at index k, with none larger before it and none smaller after. */
function select(values: Float64Array, k: number): void {
  let low = 0;
  let high = values.length - 1;
  for (let rounds = 0; low < high; rounds++) {
    // Input that defeats the pivot choice would cost n²; sorting the rest caps it at n log n.
    if (rounds === 48) {
      values.subarray(low, high + 1).sort();
      return;
    }
    const pivot = values[(low + high) >>> 1];
    let left = low;
    let right = high;
    while (left <= right) {
      while (values[left] < pivot) left++;
      while (values[right] > pivot) right--;
      if (left > right) break;
      const held = values[left];
      values[left++] = values[right];
      values[right--] = held;
    }
    if (k <= right) high = right;
    else if (k >= left) low = left;
    else return;
  }
}

/** Interpolates between the two nearest ranks, in linear time. Reorders `values`; NaN for none. */
export function quantileInPlace(values: Float64Array, share: number): number {
  if (values.length === 0) return NaN;
  const rank = (values.length - 1) * share;
  const below = Math.floor(rank);
  select(values, below);
  if (rank === below) return values[below];
  let above = Infinity;
  for (let i = below + 1; i < values.length; i++) if (values[i] < above) above = values[i];
  return values[below] + (above - values[below]) * (rank - below);
}

export function quantile(values: ArrayLike<number>, share: number): number {
  return quantileInPlace(Float64Array.from(values), share);
}

export function median(values: ArrayLike<number>): number {
  return quantile(values, 0.5);
}
