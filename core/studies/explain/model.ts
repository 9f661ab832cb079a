/** What explaining a kernel gives. Every count is for the whole launch. */
import * as z from 'zod';
import { MODEL_NAMES } from './device-models.ts';
import { occupancy } from './occupancy.ts';
import { roofline } from './roofline.ts';

const figure = z.number().nullable();

/** `file` is absolute, and may be a header. Lines count from 1. */
const place = z.object({ file: z.string(), line: z.number() });
export type Place = z.infer<typeof place>;

export const counts = z.object({
  /** The three precisions together. A fused multiply-add is two, and each lane of a vector counts. */
  flops: z.number(),
  halfFlops: z.number(),
  floatFlops: z.number(),
  doubleFlops: z.number(),
  integerOps: z.number(),
  /** Divisions, roots, exponentials and their like. */
  costlyOps: z.number(),
  /** Global memory, before any cache. The ideal carries the same bytes with no waste. */
  loadTransactions: z.number(),
  storeTransactions: z.number(),
  idealLoadTransactions: z.number(),
  idealStoreTransactions: z.number(),
  constantTransactions: z.number(),
  idealConstantTransactions: z.number(),
  /** Null on a CPU, which has no banks. The ideal has no bank conflict. */
  localLoadPasses: figure,
  localStorePasses: figure,
  idealLocalLoadPasses: figure,
  idealLocalStorePasses: figure,
  atomics: z.number(),
  /** Atomics that wait for another lane's, at the same address. */
  atomicCollisions: z.number(),
  imageReads: z.number(),
  imageWrites: z.number(),
  /** Once for each group that passes one. */
  barriers: z.number(),
  /** A mean over instructions. Null on a CPU, and where nothing ran. */
  activeLanes: figure,
});
export type Counts = z.infer<typeof counts>;

export const pattern = z.object({
  kind: z.enum(['single', 'same-address', 'consecutive', 'stride', 'scattered']),
  /** From one to the next, for `stride`. */
  strideBytes: figure,
  /** Between neighbouring work-items; on a CPU, in a long loop, between one work-item's turns. */
  along: z.enum(['work-items', 'turns']),
  /** What each of them reads or writes. */
  bytes: z.number(),
  /** A typical request: each lane's byte offset into its memory, or null for an idle lane. */
  offsets: z.array(figure),
});
export type Pattern = z.infer<typeof pattern>;

/** One load, store or atomic in the source. One that a compiler serves from a register is left out. */
export const access = z.object({
  /** As written, after macros. */
  text: z.string(),
  /** The argument or variable that it reaches. */
  memory: z.string(),
  space: z.enum(['global', 'constant', 'local']),
  kind: z.enum(['load', 'store', 'atomic']),
  /** By single work-items. */
  executions: z.number(),
  /** Transactions; in local memory, passes. */
  cost: z.number(),
  idealCost: z.number(),
  pattern,
});
export type Access = z.infer<typeof access>;

/** The share of the whole launch's samples in which a warp was waiting for that. */
export const stall = z.object({ reason: z.string(), share: z.number() });
export type Stall = z.infer<typeof stall>;

/** Measured by NVIDIA's profiler, from empty caches. Shares are from 0 to 1. */
export const hardwareCounters = z.object({
  dramReadBytes: figure,
  dramWriteBytes: figure,
  l1HitShare: figure,
  l2HitShare: figure,
  achievedOccupancy: figure,
  /** Of the machine's instructions. Constant memory and the collisions of atomics are not among them. */
  totals: counts,
  /** The commonest first. */
  stalls: z.array(stall),
});
export type HardwareCounters = z.infer<typeof hardwareCounters>;

export const lineCounts = place.extend({
  ...counts.shape,
  accesses: z.array(access),
  /** Derived: its part of the kernel's cost under the model, from 0 to 1. */
  share: z.number(),
  /** From the hardware, the commonest first. */
  stalls: z.array(stall).optional(),
});
export type LineCounts = z.infer<typeof lineCounts>;

export const problem = place.extend({
  kind: z.enum(['out-of-bounds', 'local-race', 'global-race', 'divergent-barrier']),
  /** Whole sentences, which name the work-items. */
  message: z.string(),
  /** Its global id. */
  workItem: z.array(z.number()),
  /** The other side of a race. */
  other: place.extend({ workItem: z.array(z.number()) }).optional(),
});
export type Problem = z.infer<typeof problem>;

export const kernelFinding = place.extend({
  code: z.enum([
    'uncoalesced',
    'strided',
    'bank-conflicts',
    'divergence',
    'global-accumulator',
    'group-reloads',
    'contended-atomics',
    'accidental-double',
    'few-groups',
    'small-groups',
  ]),
  title: z.string(),
  evidence: z.string(),
  nextStep: z.string(),
  /** Derived: how many times as fast the kernel may become under the model. Above 1. */
  gain: z.number(),
  /** The access to draw, where one is at fault. */
  access: access.optional(),
  /** For `divergence` and `small-groups`: which lanes were at work in a typical turn. */
  lanes: z.array(z.boolean()).optional(),
});
export type KernelFinding = z.infer<typeof kernelFinding>;

export const notCounted = place.extend({ what: z.string() });
export type NotCounted = z.infer<typeof notCounted>;

export const kernelExplanation = place.extend({
  /** The kernel's. `file` and `line` are where it begins. */
  name: z.string(),
  /** The workload's step, and the program that has the kernel. */
  step: z.string(),
  program: z.string(),
  model: z.enum(MODEL_NAMES),
  /** False where the model is another than the device's, so that no time here bears on the counts. */
  isOwnModel: z.boolean(),
  global: z.array(z.number()),
  /** As launched, also where the driver chose. */
  local: z.array(z.number()),
  groups: z.number(),
  sampledGroups: z.number(),
  /**
   * Operations are counted in every group. Transactions, passes and lanes come from the sample:
   * this is their totals' relative error at 95% confidence, and 0 where all was logged.
   */
  sampleError: figure,
  /** Measured, of the plain kernel. Null where it was not run. */
  durationNs: figure,
  /** Null, with no lines and no findings, where `whyNoCounts` says why. */
  totals: counts.nullable(),
  whyNoCounts: z.string().nullable(),
  /** In the order of the source; only lines that did something. */
  lines: z.array(lineCounts),
  /** Global and constant transactions, and those of atomics, times their size. */
  countedBytes: figure,
  /** Each 32 bytes that any work-item reads, and each that any writes, once. */
  leastBytes: figure,
  notCounted: z.array(notCounted),
  /** Sentences on how far the figures and the checks reach. */
  notes: z.array(z.string()),
  problems: z.array(problem),
  /** By gain, the greatest first. */
  findings: z.array(kernelFinding),
  /** Both are of the device that ran it, whatever the model. Null without counts. */
  roofline: roofline.nullish(),
  occupancy: occupancy.optional(),
  hardware: hardwareCounters.optional(),
  /** No copy was run: the totals and the lines are the hardware's too, and no problem was looked for. */
  isByHardware: z.boolean().optional(),
  /** Where counters were asked for, and could not be had. */
  whyNoHardware: z.string().optional(),
});
export type KernelExplanation = z.infer<typeof kernelExplanation>;

export const explanation = z.object({ kernels: z.array(kernelExplanation) });
export type Explanation = z.infer<typeof explanation>;
