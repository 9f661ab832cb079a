/** A kernel's instrumented copy, as plain data: one machine makes it, and another can run it. */
import * as z from 'zod';

const place = z.object({ file: z.string(), line: z.number() });
const space = z.enum(['global', 'constant', 'local']);
export type MemorySpace = z.infer<typeof space>;

/** Bytes, counted from the address that is logged. */
const span = z.object({ from: z.number(), bytes: z.number() });
export type Span = z.infer<typeof span>;

/** A piece of memory that accesses must stay within. */
const region = z.object({
  name: z.string(),
  space,
  /** Its place among the kernel's arguments; null for a variable. */
  argument: z.number().nullable(),
  /** Of a variable. An argument's size comes with the launch. */
  bytes: z.number(),
  elementBytes: z.number(),
});
export type Region = z.infer<typeof region>;

/** `counter` is the probe whose counter tells how often work-items pass this one. */
const probeBase = place.extend({ counter: z.number() });

/** Code that runs as often as its start is reached. Its place is the branch or loop that leads to it. */
const blockProbe = probeBase.extend({
  kind: z.literal('block'),
  parent: z.number().nullable(),
  isLoop: z.boolean(),
  /** Of a function, whose parent is the first block that calls it. */
  isEntry: z.boolean(),
});

const accessProbe = probeBase.extend({
  kind: z.enum(['load', 'store', 'atomic']),
  space,
  text: z.string(),
  /** What it touches, and the instructions that a compiler makes of that. */
  spans: z.array(span),
  parts: z.array(span),
  /** The innermost loop that repeats it: the block that enters it, and whether it holds a barrier. */
  loop: z.object({ entry: z.number(), hasBarrier: z.boolean() }).nullable(),
  /** A store that updates one address turn after turn. */
  accumulates: z.boolean(),
  /** Part of a copy by the whole group, whose order among the work-items is unknown. */
  isAsync: z.boolean(),
});
export type AccessProbe = z.infer<typeof accessProbe>;

/**
 * A barrier that may not be reached by all. Each work-item logs, as an offset, how often it passed.
 * `byTrial`: no shared memory decides that, so that a run without barriers can tell.
 */
const barrierProbe = probeBase.extend({ kind: z.literal('barrier'), byTrial: z.boolean() });

const probe = z.discriminatedUnion('kind', [blockProbe, accessProbe, barrierProbe]);
export type Probe = z.infer<typeof probe>;

export const isAccess = (each: Probe): each is AccessProbe => 'space' in each;

export const OPERATIONS = [
  'halfFlops',
  'floatFlops',
  'doubleFlops',
  'accidentalFlops',
  'integerOps',
  'costlyOps',
  'imageReads',
  'imageWrites',
  'barriers',
  'instructions',
] as const;
export type Operations = Partial<Record<(typeof OPERATIONS)[number], number>>;

/** What one pass through a block does on one line. */
const work = place.extend({
  block: z.number(),
  operations: z.partialRecord(z.enum(OPERATIONS), z.number()),
});
export type Work = z.infer<typeof work>;

/** A place where bounds are checked. `limit` describes one that is no region. */
const check = place.extend({
  text: z.string(),
  writes: z.boolean(),
  limit: z.object({ name: z.string(), length: z.number().nullable() }).optional(),
});
export type Check = z.infer<typeof check>;

export const kernelCopy = place.extend({
  program: z.string(),
  kernel: z.string(),
  /** It builds with one of the `MODES` defined. */
  text: z.string(),
  options: z.string(),
  regions: z.array(region),
  /** The first is the kernel's entry. */
  probes: z.array(probe),
  work: z.array(work),
  checks: z.array(check),
  /** Room for the largest stray access. */
  scratchBytes: z.number(),
  /** Groups may wait for each other, or take work from each other, so none can be left out. */
  groupsCooperate: z.boolean(),
  /** It uses what an atomic returns, so its output may change with the work-items' order. */
  dependsOnOrder: z.boolean(),
  notCounted: z.array(place.extend({ what: z.string() })),
});
export type KernelCopy = z.infer<typeof kernelCopy>;

/** Why a program, or one kernel of it, has no copy. */
export const refusal = z.object({
  program: z.string(),
  kernel: z.string().optional(),
  reason: z.string(),
});

export const copies = z.object({ made: z.array(kernelCopy), refused: z.array(refusal) });
export type Copies = z.infer<typeof copies>;
