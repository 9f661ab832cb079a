/** Pearson's, over the places where both are finite. Zero where either does not vary. */
export function correlation(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let [count, meanA, meanB, spreadA, spreadB, shared] = [0, 0, 0, 0, 0, 0];
  for (let at = 0; at < a.length; at++) {
    if (!Number.isFinite(a[at] + b[at])) continue;
    count++;
    const stepA = a[at] - meanA;
    const stepB = b[at] - meanB;
    meanA += stepA / count;
    meanB += stepB / count;
    spreadA += stepA * (a[at] - meanA);
    spreadB += stepB * (b[at] - meanB);
    shared += stepA * (b[at] - meanB);
  }
  return shared / Math.sqrt(spreadA * spreadB) || 0;
}
