import type { Warning } from '../../trace/model.ts';
import type { ModelName } from '../explain/device-models.ts';

export const VERDICTS = [
  'baseline',
  'faster',
  'slower',
  'unclear',
  'wrong',
  'partial',
  'unsupported',
] as const;
export type Verdict = (typeof VERDICTS)[number];

/** An ordering, a version or a trace, with what was measured of it. */
export interface Contender {
  name: string;
  /** The elapsed time of each round. Empty where the device refused the ordering. */
  samplesNs: number[];
  /** Null where outputs were not compared. */
  outputsMatch: boolean | null;
  /** Why it cannot win: it was refused, gave wrong output or did not finish. */
  fault?: string;
  /** Its only fault is an output that is off by this much, relative. */
  outputError?: number;
  /** Its fault is that the times cover only a part of the run. */
  partial?: boolean;
  /** Those of its trace. */
  warnings?: Warning[];
}

/** What to change at one call of a recorded program. */
export interface SiteChange {
  site: string;
  change: string;
}

export interface Standing extends Contender {
  medianNs: number | null;
  /** Its median over the baseline's. */
  ratio: number | null;
  /** Null for the baseline, and where there is only one sample. */
  ratioLow: number | null;
  ratioHigh: number | null;
  verdict: Verdict;
  /** Of a faster ordering of a recorded range: how the program gets it. */
  changes?: SiteChange[];
}

/** How one source differs between a before and an after. */
export interface Edit {
  name: string;
  added: number;
  removed: number;
  /** The beginning of a unified diff. */
  lines: string[];
}

export interface CountChange {
  /** As among the `totals` of `explain`. */
  key: string;
  label: string;
  before: number;
  after: number;
  /** By more than the error of the samples. */
  hasChanged: boolean;
}

/** One kernel of one version, against the baseline's. */
export interface CountChanges {
  /** Index into the results. */
  result: number;
  kernel: string;
  model: ModelName;
  figures: CountChange[];
  findingsGone: string[];
  findingsNew: string[];
}

/** Its numbers are indices into `results`. */
export interface Comparison {
  /** In the order given. */
  results: Standing[];
  /** The first one without a fault; of a before and an after, the before. */
  baseline: number | null;
  /** Null where none was shown to be faster than the baseline, nor the baseline than all. A before never wins. */
  winner: number | null;
  /** Those that the winner was not shown to beat. */
  tied: number[];
  /** How the figures came about, and what they cannot tell. */
  notes: string[];
  /** How the things compared differ in more than their speed. These go wherever the verdict goes. */
  cautions?: string[];
  /** Of a recorded range with several iterations: whether the user called them independent. */
  isIndependent?: boolean;
  /** It is of two runs of the same kernels, so that it asks what a change did. */
  beforeAndAfter?: boolean;
  edits?: Edit[];
  /** Set where versions ran in turns. Of a kernel, the launch alone was timed. */
  versionsOf?: 'kernel' | 'workload';
  /** Why the versions' outputs tell nothing. It is among the cautions too. */
  unchecked?: string;
  counts?: CountChanges[];
}
