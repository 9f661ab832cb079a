import * as z from 'zod';

export const DEFAULT_REPEATS = 7;
export const MAX_REPEATS = 10_000;
/** A space of more configurations than this gets a budget, even where none was asked for. */
export const MOST_TRIED_WHOLE = 256;
export const DEFAULT_BUDGET_SECONDS = 300;

export const defineName = z.string().regex(/^[A-Za-z_]\w*$/);
/** Drivers split build options at spaces, and disagree about quotes. */
export const defineValue = z.string().regex(/^[^\s"']+$/);
/** One option, or several that go together. */
export const flag = z.string().regex(/^-\S+( \S+)*$/);

const figure = z.number().nullable();

export const configuration = z.object({
  /** Null leaves the choice to the driver. */
  local: z.array(z.int().positive()).min(1).max(3).nullable(),
  defines: z.record(defineName, defineValue),
  /** Those of the workload's parameters that were swept. */
  parameters: z.record(defineName, z.number()).default({}),
  /** Of the build options that were tried, those that it has. */
  flags: z.array(flag).default([]),
});
export type Configuration = z.infer<typeof configuration>;

export const trial = configuration.extend({
  status: z.enum(['ok', 'wrong', 'failed']),
  /** The kernel's time in one run, summed over its launches. Null for a failed trial. */
  medianNs: figure,
  minNs: figure,
  maxNs: figure,
  /** Why it is wrong, or how it failed. */
  problem: z.string().nullable(),
  /** The timed runs. One that is wrong or far behind the best gets fewer than were asked for. */
  runs: z.int().optional(),
  /** Of a wrong one: the largest relative error, where every value was at least a number. */
  error: z.number().optional(),
  /** Its program did not build, so it stands for every local size. */
  unbuilt: z.boolean().optional(),
});
export type Trial = z.infer<typeof trial>;

/** One that the device or the workload's arithmetic rules out. It is never launched, and is no trial. */
export const skipped = configuration.extend({ problem: z.string() });
export type Skipped = z.infer<typeof skipped>;

/** What the user asks of a tuning. */
export const wishes = z.object({
  /** Values for a workload's parameters, each a number or arithmetic. */
  parameters: z.record(defineName, z.array(z.string()).min(1)).optional(),
  defines: z.record(defineName, z.array(defineValue).min(1)).optional(),
  /** Build options to try with and without. */
  flags: z.array(flag).optional(),
  /** Conditions that every configuration must meet. The workload's own hold too. */
  where: z.array(z.string()).optional(),
  locals: z.array(configuration.shape.local).min(1).optional(),
  /** Whether to try the legal local sizes. Absent: where nothing else decides the local size. */
  legalLocals: z.boolean().optional(),
  /** Of a workload's kernels. Absent: the slowest, or all of them where parameters are swept. */
  kernel: z.string().optional(),
  repeat: z.int().positive().max(MAX_REPEATS).optional(),
  /** The relative error that an output may have, beyond what the kernel's own runs differ by. */
  tolerance: z.number().nonnegative().optional(),
  /** These two hold for one start, whatever an earlier one spent. */
  budgetSeconds: z.number().positive().optional(),
  mostTrials: z.int().positive().optional(),
});
export type Wishes = z.infer<typeof wishes>;

const axis = z.object({ kind: z.enum(['parameter', 'define', 'flag', 'local']), name: z.string() });
/** One thing that a tuning varies. */
export type Axis = z.infer<typeof axis>;

const space = z.object({
  asked: wishes,
  axes: z.array(axis),
  /** The configurations that pass the restrictions. Null where they are too many to count. */
  size: figure,
  /** The standard's flags, each of which is tried alone on the best of the space. */
  mathFlags: z.array(flag),
  /** Where a trial's local size is from: a list, the kernel's attribute, or the target's own text. */
  local: z.enum(['swept', 'required', 'own']),
  /** What the user has, as far as it is known. */
  present: configuration,
  /** Of a form whose sizes follow the macros: the guesses that every trial kept, by argument. */
  guesses: z.record(z.string(), z.string()).optional(),
  /** A digest of all that the times depend on. Only a tuning with the same can go on from this one. */
  basis: z.string(),
});
export type SpaceFacts = z.infer<typeof space>;

/** What is being tuned, as the user has it now. */
const subject = z.object({
  kernel: z.string(),
  /** Every kernel that the target launches, for choosing another. */
  kernels: z.array(z.string()),
  /** Set where a time is the sum of several kernels, between which a parameter can move work. */
  timed: z.array(z.string()).optional(),
  program: z.string(),
  device: z.string(),
  global: z.array(z.number()),
  local: configuration.shape.local,
  medianNs: z.number(),
  /** The first release kept none. */
  space: space.optional(),
});
export type Subject = z.infer<typeof subject>;

/** A trial's time over the present one's, measured afresh and in turns. */
const gain = z.object({
  ratio: z.number(),
  ratioLow: figure,
  ratioHigh: figure,
  verdict: z.enum(['faster', 'slower', 'unclear']),
});
export type Gain = z.infer<typeof gain>;

export const tuning = z.object({
  subject,
  trials: z.array(trial),
  best: trial.nullable(),
  gain: gain.nullable(),
  notes: z.array(z.string()),
  skipped: z.array(skipped).default([]),
  /** Faster than the best, by a flag that changes the output by more than the tolerance. */
  inexact: z.object({ trial, gain }).nullable().default(null),
  /** Whether all was tried, the budget ran out, or it was stopped. The first release kept none. */
  ending: z.enum(['whole', 'budget', 'stopped']).optional(),
});
export type Tuning = z.infer<typeof tuning>;

/** What a second start needs of the first. */
export const earlierTuning = z.object({
  basis: z.string(),
  trials: z.array(trial),
  skipped: z.array(skipped),
});
export type EarlierTuning = z.infer<typeof earlierTuning>;

export function failedTrial(tried: Configuration, problem: string): Trial {
  return { ...tried, status: 'failed', medianNs: null, minNs: null, maxNs: null, problem };
}

export function byTime(a: Trial, b: Trial): number {
  return (a.medianNs ?? 0) - (b.medianNs ?? 0);
}

/** Those with the right output, fastest first. */
export function rankTrials(trials: readonly Trial[]): Trial[] {
  return trials.filter(({ status }) => status === 'ok').sort(byTime);
}

/** What a tuning has found while it runs, or when it was stopped. Its best is not confirmed. */
export function tuningSoFar(subject: Subject, trials: Trial[], skipped: Skipped[] = []): Tuning {
  const notes = ['The tuning ended early, so its best is only the best so far, and unconfirmed.'];
  const best = rankTrials(trials).at(0) ?? null;
  return { subject, trials, best, gain: null, notes, skipped, inexact: null, ending: 'stopped' };
}

/** Undefined for one that has nothing left to try. */
export function toGoOnFrom({
  subject,
  trials,
  skipped,
  ending,
}: Tuning): EarlierTuning | undefined {
  if (!subject.space || ending === 'whole' || trials.length === 0) return undefined;
  return { basis: subject.space.basis, trials, skipped };
}

/** The same for two configurations that are the same. */
export function identityOf({ local, defines, parameters, flags }: Configuration): string {
  const sorted = (values: object) => Object.entries(values).sort();
  return JSON.stringify([local, sorted(defines), sorted(parameters), flags.toSorted()]);
}

/** Whether the best trial beat what the user has. The confirming runs count before its own. */
export function isImprovement({ subject, best, gain }: Tuning): boolean {
  if (!best) return false;
  const present = subject.space?.present ?? configuration.parse({ ...subject, defines: {} });
  const isPresent = identityOf(best) === identityOf(present);
  return !isPresent && (gain ? gain.ratio < 1 : (best.medianNs ?? 0) < subject.medianNs);
}

/** The trials that are wrong by their flags alone: with one flag fewer, each was right. */
export function inexactTrials(trials: readonly Trial[]): Trial[] {
  const suspects = trials.filter(({ flags, error }) => flags.length > 0 && error !== undefined);
  const right = new Set(suspects.length > 0 ? rankTrials(trials).map(identityOf) : []);
  return suspects
    .filter(({ flags, ...rest }) =>
      [[], ...flags.map((one) => flags.filter((other) => other !== one))].some((fewer) =>
        right.has(identityOf({ ...rest, flags: fewer })),
      ),
    )
    .sort(byTime);
}
