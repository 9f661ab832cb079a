/** Where a launch lies under its device's two limits: arithmetic and memory. */
import * as z from 'zod';
import {
  formatDuration,
  formatOperationRate,
  formatPercent,
  formatRate,
} from '../../base/units.ts';

export const PRECISIONS = ['half', 'float', 'double'] as const;
export type Precision = (typeof PRECISIONS)[number];

/** The best that a device was measured to do. */
export const peaks = z.object({
  /** An ISO 8601 date and time. */
  measuredAt: z.string(),
  /** A precision is absent until a kernel uses it, and null if the device lacks it. */
  flopsPerSecond: z.object({
    half: z.number().nullish(),
    float: z.number(),
    double: z.number().nullish(),
  }),
  bytesPerSecond: z.number(),
  /** What a launch that does nothing takes. */
  launchNs: z.number(),
  /** Other work shared the device, so that the rates may be too low. */
  disturbed: z.boolean(),
});
export type Peaks = z.infer<typeof peaks>;

export const DISTURBED_PEAKS =
  'The peaks were measured while other work shared the device, so they may be too low.';

/** What a whole launch did, and how long it took. */
export interface LaunchWork {
  durationNs: number | null;
  flops: Record<Precision, number>;
  /** Transactions times their size: what the kernel asks of the caches. */
  countedBytes: number;
  /** Each byte that is read, and each that is written, once. No cache can spare these. */
  leastBytes: number;
}

const figure = z.number().nullable();

export const roofline = z.object({
  /** By `leastBytes`, as `bytesPerSecond` is. */
  flopsPerByte: figure,
  flopsPerSecond: figure,
  bytesPerSecond: figure,
  /** For this kernel's own mix of precisions. */
  peakFlopsPerSecond: figure,
  peakBytesPerSecond: figure,
  leastBytes: z.number(),
  countedBytes: z.number(),
  countedFlopsPerByte: figure,
  countedBytesPerSecond: figure,
  /** `launch`: both limits would let it end sooner than a launch that does nothing. */
  bound: z.enum(['memory', 'arithmetic', 'launch']).nullable(),
  /** The least time that the bound allows. */
  boundNs: figure,
  /** `boundNs` over the measured time. Above 1 where the data stays in a cache. */
  shareOfBound: figure,
  peaks: peaks.nullable(),
});
export type Roofline = z.infer<typeof roofline>;

/** Hand-tuned libraries reach 70 to 90% of a peak that a loop of nothing else sets. */
const NEAR_SHARE = 0.7;
/** Beyond the noise of a timing. */
const ABOVE_SHARE = 1.1;

const ratio = (above: number, below: number | null): number | null =>
  below ? above / below : null;

function arithmeticNs({ flops }: LaunchWork, { flopsPerSecond }: Peaks): number {
  return PRECISIONS.reduce(
    (ns, each) => ns + (1e9 * flops[each]) / (flopsPerSecond[each] ?? flopsPerSecond.float),
    0,
  );
}

/** Without peaks, it has the kernel's own rates alone. */
export function rooflineOf(work: LaunchWork, device: Peaks | null): Roofline {
  const { durationNs, countedBytes, leastBytes } = work;
  const flops = work.flops.half + work.flops.float + work.flops.double;
  const own = {
    flopsPerByte: ratio(flops, leastBytes),
    flopsPerSecond: ratio(1e9 * flops, durationNs),
    bytesPerSecond: ratio(1e9 * leastBytes, durationNs),
    leastBytes,
    countedBytes,
    countedFlopsPerByte: ratio(flops, countedBytes),
    countedBytesPerSecond: ratio(1e9 * countedBytes, durationNs),
    peaks: device,
  };
  if (!device) {
    const unknown = { bound: null, boundNs: null, shareOfBound: null };
    return { ...own, ...unknown, peakFlopsPerSecond: null, peakBytesPerSecond: null };
  }
  const limits = [
    { bound: 'launch', ns: device.launchNs },
    { bound: 'memory', ns: (1e9 * leastBytes) / device.bytesPerSecond },
    { bound: 'arithmetic', ns: arithmeticNs(work, device) },
  ] as const;
  const { bound, ns } = limits.reduce((longest, each) => (each.ns > longest.ns ? each : longest));
  return {
    ...own,
    peakFlopsPerSecond: ratio(1e9 * flops, limits[2].ns) ?? device.flopsPerSecond.float,
    peakBytesPerSecond: device.bytesPerSecond,
    bound,
    boundNs: ns,
    shareOfBound: ratio(ns, durationNs),
  };
}

/** Whether no change to its code could gain much. The launch's own cost is no fault of the code. */
export function isNearBound({ bound, boundNs, shareOfBound, peaks: device }: Roofline): boolean {
  if (!device || !boundNs || !shareOfBound || bound === 'launch') return false;
  // A peak that is too low makes any kernel look good, and so does data that stays in a cache.
  if (device.disturbed || shareOfBound > ABOVE_SHARE) return false;
  return boundNs + device.launchNs >= (NEAR_SHARE * boundNs) / shareOfBound;
}

/** Such as "memory-bound, at 11% of the device’s 4.29 TB/s". Empty where that is unknown. */
export function describeBound(placed: Roofline): string {
  const { bound, boundNs, shareOfBound: share } = placed;
  if (bound === null || share === null) return '';
  if (bound === 'launch')
    return `too little work to reach a bound: an empty launch takes ${formatDuration(boundNs)}`;
  const peak =
    bound === 'memory'
      ? formatRate(placed.peakBytesPerSecond)
      : formatOperationRate(placed.peakFlopsPerSecond);
  if (share <= ABOVE_SHARE)
    return `${bound}-bound, at ${formatPercent(share)} of the device’s ${peak}`;
  const cause = placed.peaks?.disturbed
    ? 'that peak was measured on a busy device'
    : bound === 'memory'
      ? 'its data must stay in a cache'
      : 'the compiler must have left operations out';
  return `${bound}-bound, at ${share.toFixed(1)} times the device’s ${peak}: ${cause}`;
}
