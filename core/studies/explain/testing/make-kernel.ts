import { counts, type KernelExplanation } from '../model.ts';

export function makeCounts(given = {}) {
  const zeros = Object.keys(counts.shape).map((key) => [key, 0]);
  return counts.parse({ ...Object.fromEntries(zeros), ...given });
}

/** An explained kernel that did nothing, apart from what is given. */
export function makeKernel(given: Partial<KernelExplanation> = {}): KernelExplanation {
  return {
    ...{ file: '/k/a.cl', line: 1, name: 'a', step: 'a', program: 'main' },
    ...{ model: 'cpu', isOwnModel: true, global: [64], local: [8], groups: 8, sampledGroups: 8 },
    ...{ sampleError: 0, durationNs: 1000, totals: makeCounts(), whyNoCounts: null },
    ...{ countedBytes: 512, leastBytes: 256 },
    ...{ lines: [], notCounted: [], notes: [], problems: [], findings: [] },
    ...given,
  };
}
