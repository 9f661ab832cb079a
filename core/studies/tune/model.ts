import { z } from 'zod';

export const DEFAULT_REPEATS = 7;

export const defineName = z.string().regex(/^[A-Za-z_]\w*$/);
/** Drivers split build options at spaces, and disagree about quotes. */
export const defineValue = z.string().regex(/^[^\s"']+$/);

const configuration = z.object({
  /** Null leaves the choice to the driver. */
  local: z.array(z.int().positive()).min(1).max(3).nullable(),
  defines: z.record(defineName, defineValue),
});
export type Configuration = z.infer<typeof configuration>;

export const trial = configuration.extend({
  status: z.enum(['ok', 'wrong', 'failed']),
  /** The kernel's time in one run, summed over its launches. Null for a failed trial. */
  medianNs: z.number().nullable(),
  minNs: z.number().nullable(),
  maxNs: z.number().nullable(),
  /** Why it is wrong, or how it failed. */
  problem: z.string().nullable(),
});
export type Trial = z.infer<typeof trial>;

/** What is being tuned, as the user has it now. */
export interface Subject {
  kernel: string;
  /** Every kernel that the target launches, for choosing another. */
  kernels: string[];
  program: string;
  device: string;
  global: number[];
  local: number[] | null;
  medianNs: number;
}

/** The best trial's time over the present one's, measured afresh and in turns. */
export interface Gain {
  ratio: number;
  ratioLow: number | null;
  ratioHigh: number | null;
  verdict: 'faster' | 'slower' | 'unclear';
}

export interface Tuning {
  subject: Subject;
  trials: Trial[];
  best: Trial | null;
  gain: Gain | null;
  notes: string[];
}

export function failedTrial(tried: Configuration, problem: string): Trial {
  return { ...tried, status: 'failed', medianNs: null, minNs: null, maxNs: null, problem };
}

/** Those with the right output, fastest first. */
export function rankTrials(trials: readonly Trial[]): Trial[] {
  return trials
    .filter(({ status }) => status === 'ok')
    .sort((a, b) => (a.medianNs ?? 0) - (b.medianNs ?? 0));
}

/** Whether the best trial beat what the user has. The confirming runs count before its own. */
export function isImprovement({ subject, trials, gain }: Tuning): boolean {
  const best = rankTrials(trials).at(0);
  if (!best) return false;
  const isPresent =
    describeLocal(best.local) === describeLocal(subject.local) && !describeDefines(best.defines);
  return !isPresent && (gain ? gain.ratio < 1 : (best.medianNs ?? 0) < subject.medianNs);
}

export function describeLocal(local: Configuration['local']): string {
  return local?.join(' × ') ?? 'driver’s choice';
}

export function describeDefines(defines: Configuration['defines']): string {
  return Object.entries(defines)
    .map(([name, value]) => `${name}=${value}`)
    .join(' ');
}

/** Also its identity: no two configurations read the same. */
export function describeConfiguration({ local, defines }: Configuration): string {
  return [describeLocal(local), describeDefines(defines)].filter(Boolean).join(', ');
}

export function describeGain({ ratio, ratioLow, ratioHigh, verdict }: Gain): string {
  if (verdict === 'slower') return `but ${ratio.toFixed(2)} times as slow when measured again`;
  if (verdict === 'unclear') return 'no clear gain';
  const interval =
    ratioLow && ratioHigh ? ` (${(1 / ratioHigh).toFixed(2)} to ${(1 / ratioLow).toFixed(2)})` : '';
  return `${(1 / ratio).toFixed(2)} times as fast${interval}`;
}
