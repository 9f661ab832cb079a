/** Where things lie in the three buffers that a copy is given, in 32-bit words. */
import type { KernelCopy } from './model.ts';

/**
 * `count` runs every group: it counts, checks bounds, and marks the memory that is touched.
 * `log` notes the accesses of a sample. `trial` is `log` without barriers, so that it cannot hang.
 */
export const MODES = { count: 'CS_COUNT', log: 'CS_LOG', trial: 'CS_TRIAL' } as const;
export type Mode = keyof typeof MODES;

export const SETTING = { capacity: 0, runBits: 1, skips: 2, opening: 3, openers: 4, regions: 6 };
/** For each region: its size in two words, and where its marks begin. */
export const REGION_WORDS = 3;

export const EVENT = { head: 0, group: 1, item: 2, key: 3, low: 4, high: 5, epoch: 6, value: 7 };
export const EVENT_WORDS = 8;
/** An event's head is its probe, its region times this, and its flags. */
export const REGION_UNIT = 2 ** 16;
export const MOST_REGIONS = 256;
export const FLAG = { sampled: 1 << 24, opening: 1 << 25, hasValue: 1 << 26, unchanged: 1 << 27 };

/** Two marks, read and written, stand for this many bytes. */
export const MARK_BYTES = 32;

export const STRAY = { count: 0, region: 1, offset: 2, item: 4 };
export const STRAY_WORDS = 6;
/** Strays at one place are counted up to here. */
export const MOST_STRAYS = 1_000_000;

/** Groups add to different sets of counters, so as to wait less for each other. */
export const COUNTER_SETS = 61;

export type Sizes = Pick<KernelCopy, 'scratchBytes'> &
  Record<'regions' | 'probes' | 'checks', { length: number }>;

export function settingsLayout({ regions, probes }: Sizes): Record<'thresholds' | 'picks', number> {
  const thresholds = SETTING.regions + REGION_WORDS * regions.length;
  return { thresholds, picks: thresholds + probes.length };
}

type Result = 'cursor' | 'local' | 'strays' | 'witnesses' | 'counters' | 'set' | 'words';

/** The scratch room comes first, where it is aligned for any type. */
export function resultsLayout({ scratchBytes, probes, checks }: Sizes): Record<Result, number> {
  const cursor = Math.ceil(scratchBytes / 4);
  const strays = cursor + 4;
  const witnesses = strays + STRAY_WORDS * checks.length;
  const counters = witnesses + probes.length + 32;
  const set = 2 * probes.length + 32;
  const words = counters + COUNTER_SETS * set;
  return { cursor, local: cursor + 1, strays, witnesses, counters, set, words };
}
