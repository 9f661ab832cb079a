/** What to save of a recorded program, and what came of it. */
import * as z from 'zod';
import { inputError, type Failure } from '../../base/errors.ts';
import { asWritten } from '../program/names.ts';

/** A workload spells each one out, and its file must stay fit to be read. */
export const MOST_CAPTURED_COMMANDS = 20_000;

/** The parameter by which the user says that no iteration needs what an earlier one downloaded. */
export const INDEPENDENT = 'independent';

const IDENTIFIER = /^[\p{L}_$][\p{L}\p{N}_$]*$/u;
const place = z.int().nonnegative();

const launchChoice = z.object({
  kernel: z.string().regex(IDENTIFIER),
  /** Among a process's launches of that kernel, from 1. */
  number: z.int().positive(),
});
export type LaunchChoice = z.infer<typeof launchChoice>;

/** The function that was called and the line that called it, as far as the trace tells. */
const site = z.string();

const outlineEntry = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('command'),
    /** What the second run must do at this place, from `signatureOf`. */
    signature: z.string(),
    queue: place,
    /** Commands are numbered from the range's first. */
    waitsFor: z.array(place),
    site,
  }),
  z.object({
    kind: z.literal('wait'),
    /** Those that it names, and the downloads that the host has by then. */
    commands: z.array(place),
    site,
    /** The next command begins another iteration. */
    endsIteration: z.boolean(),
    /** The host may look at the device's memory itself. */
    isAlways: z.boolean(),
  }),
  z.object({ kind: z.literal('work'), ns: z.number().nonnegative() }),
  z.object({ kind: z.literal('flush'), queue: place }),
]);
export type OutlineEntry = z.infer<typeof outlineEntry>;

/** What an undisturbed recording tells of a range. Its data comes from a second run. */
const rangeOutline = z.object({
  /** What its files are called. */
  stem: z.string().regex(/^[\p{L}\p{N}_][\p{L}\p{N}_-]*$/u),
  title: z.string(),
  device: z.string(),
  elapsedNs: z.number(),
  /** How many commands its process had enqueued before it. */
  firstCommand: place,
  queues: z.array(z.object({ outOfOrder: z.boolean() })),
  entries: z.array(outlineEntry),
  /** What a workload cannot express of it. */
  differences: z.array(z.string()),
});
export type RangeOutline = z.infer<typeof rangeOutline>;

export const captureRequest = z.object({
  /** Where the workloads go. */
  folder: z.string(),
  launches: z.array(launchChoice).optional(),
  range: rangeOutline.optional(),
  /** Only the process of this MPI rank saves anything. */
  rank: place.optional(),
  /** The program is told that its binaries are invalid, so that one with a cache builds from source. */
  refusesBinaries: z.boolean().optional(),
});
export type CaptureRequest = z.infer<typeof captureRequest>;

export interface CapturedWorkload {
  /** As in "launch 3 of blur". */
  subject: string;
  path: string;
  /** Its programs and its data. */
  files: string[];
  /** A kernel of it came from a driver's binary. */
  lacksSource: boolean;
  /** What the workload cannot express. */
  differences: string[];
}

export interface CaptureResult {
  workloads: CapturedWorkload[];
  /** One for each thing that was asked for and not saved. */
  failures: Failure[];
}

/** Reads `KERNEL` or `KERNEL:N`. */
export function parseLaunchChoice(text: string): LaunchChoice {
  const [kernel, number = '1', ...rest] = text.trim().split(':');
  if (IDENTIFIER.test(kernel) && /^[1-9]\d{0,14}$/.test(number) && rest.length === 0)
    return { kernel: asWritten(kernel), number: Number(number) };
  throw inputError(
    `"${text}" names no launch.`,
    'Give a kernel’s name, or blur:3 for the third launch of blur.',
  );
}

export function describeLaunchChoice({ kernel, number }: LaunchChoice): string {
  return number === 1 ? `the first launch of ${kernel}` : `launch ${number} of ${kernel}`;
}

export function distinctLaunches({ launches = [] }: CaptureRequest): LaunchChoice[] {
  return [...new Map(launches.map((each) => [describeLaunchChoice(each), each])).values()];
}

export function commandCountOf({ entries }: RangeOutline): number {
  return entries.filter(({ kind }) => kind === 'command').length;
}
