import type { Fact } from './blind-spots.ts';
import type { CallSite } from './call-sites/totals.ts';
import type { RangeTotals } from './phases/range-totals.ts';
import type { WallTime } from './wall/parts.ts';
import type { Iterations } from './phases/iterations.ts';
import type { SplitName } from './splits.ts';
import type { Rate } from './transfer.ts';
import type { CommandRow, CommandType, Nanoseconds, TimeSpan, Warning } from '../trace/model.ts';

/** Why a command started when it did. */
export const START_REASONS = [
  'unknown',
  'dependency',
  'queue-order',
  'barrier',
  'user-event',
  'late-host',
  'driver',
  'other-commands',
] as const;
export type StartReason = (typeof START_REASONS)[number];

export interface NameStatistics {
  /** Index into `Trace.names`. */
  name: number;
  type: CommandType;
  /** Where the commands of one name are told apart: by what, and which of them these are. */
  split?: { by: SplitName; part: string };
  count: number;
  totalNs: number;
  minNs: number;
  medianNs: number;
  p95Ns: number;
  maxNs: number;
  bytes: number;
  /** The row of the longest one. */
  longest: CommandRow;
  /** Derived from the work that a workload states; null where it states none. */
  operationsPerSecond: number | null;
  /** From stated work, or from a transfer's size. */
  bytesPerSecond: Rate | null;
}

/** Where the host was while its process had nothing running: in one call, or between two. */
export interface IdleGap {
  /** Host calls. They are the same for time within one. */
  after: number;
  before: number;
  count: number;
  idleNs: number;
  /** The calls are those of this instance. */
  longest: TimeSpan;
  longestNs: number;
}

export interface CriticalPath {
  /** Earliest first. */
  rows: Uint32Array;
  /** Where the path's time went. The parts add up to the elapsed time. */
  parts: { label: string; type?: CommandType; ns: number }[];
  /** Where the trace has several: the one that ends last, to which the path keeps. */
  process?: string;
}

/**
 * Why a hazard is only possible: a kernel's `signature` allows a write that it may not make, its
 * `qualifiers` could not be read, the `range` that a command touches is assumed, or `waits` that would
 * order the two may be missing.
 */
export type Doubt = 'signature' | 'qualifiers' | 'range' | 'waits';

export interface Hazard {
  /** For a use of mapped memory, the map comes first. */
  rows: [CommandRow, CommandRow];
  /** A buffer's `id`. */
  buffer: number;
  kind:
    | 'read-after-write'
    | 'write-after-read'
    | 'write-after-write'
    | 'read-while-mapped'
    | 'write-while-mapped';
  /** It has a doubt. */
  possible: boolean;
  doubt?: Doubt;
}

export interface Finding {
  code: string;
  severity: 'problem' | 'advice' | 'note';
  title: string;
  evidence: string;
  nextStep: string;
  /** The commands that show it best. */
  rows: CommandRow[];
  /** Long evidence, such as a compiler's log. */
  detail?: string;
  /** Index into `Trace.stacks` of the call to change. */
  stack?: number;
  /** Derived, by replaying the trace without the cause. Gains of several findings do not add up. */
  gain?: { ns: number; condition: string } | null;
}

export interface QueueUse {
  commandCount: number;
  busyNs: number;
  overlapNs: number;
  /** Whether two of its commands were seen running at once, or out of turn. Undefined without the device's times. */
  outOfOrderObserved: boolean | undefined;
}

/** Something that was not looked for, and the facts that it would have needed. */
export interface Unchecked {
  subject: string;
  lacks: Fact[];
}

export interface ProcessUse {
  label: string;
  commandCount: number;
  /** From its first command to its last. */
  activeNs: number;
  busyNs: number;
}

/** From when the ranks had begun their kernels to the end of its work. The three times add up to that. */
export interface RankUse {
  rank: number;
  host: string | null;
  /** Its commands ran, or its host waited for them. */
  deviceNs: number;
  /** It was in one of MPI's blocking calls, with its device idle. Null where those were not recorded. */
  waitingNs: number | null;
  /** The rest. */
  hostNs: number;
  /** The command that followed its longest time on the host, or NONE. */
  afterLongestGap: CommandRow;
}

/** Plain data, like the trace that it explains. A figure that is undefined is null. */
export interface Analysis {
  /** Why the trace is not the whole of its run, a sentence for each reason. */
  partial: string[];
  /** What the trace cannot tell, of any of its processes. */
  lacks: Fact[];
  /** The parts of the trace that were analysed apart. Empty where there is only one. */
  processes: ProcessUse[];
  /** Empty unless the trace has two or more ranks of a job. */
  ranks: RankUse[];
  wall: WallTime | null;
  startNs: Nanoseconds | null;
  elapsedNs: number | null;
  /** The part of the elapsed time in which clscope restored buffers between two repeats. */
  betweenRepeatsNs: number;
  /** The first row of every repeat after the first. */
  repeatStarts: CommandRow[];
  /** The elapsed time of each repeat; one entry for a trace that has no repeats. */
  repeatsNs: number[];
  iterations: Iterations | null;
  /** `elapsedNs` less `betweenRepeatsNs`. Shares, the idle time and the floor refer to this. */
  activeNs: number | null;
  overlapNs: number | null;
  idleNs: number | null;
  /** The time during which at least one upload, download, map or migration ran. */
  transferNs: number;
  /** The time during which at least one command of the type ran. */
  busyNs: Partial<Record<CommandType, number>>;
  /** One entry for each of `Trace.queues`. */
  queues: QueueUse[];
  /** Largest total first, and no more than MAX_STATISTICS of the `nameCount` that there are. */
  statistics: NameStatistics[];
  nameCount: number;
  callSites: CallSite[];
  idleGaps: IdleGap[];
  ranges: RangeTotals;
  /** The most that the program held in buffers at once. */
  peakBytes: number | null;
  /** Each has an entry for each row. */
  starts: {
    /** Index into START_REASONS. */
    reason: Uint8Array;
    /** The last to end of the rows before it, or NONE. */
    cause: Int32Array;
    /** Where it lay ready for long: 1 if `reason` names all of that time, and 0 if most. */
    hasOneCause: Uint8Array;
  };
  criticalPath: CriticalPath;
  /** The time that no ordering of these commands can beat, derived from their durations. */
  floorNs: number | null;
  /** What sets the floor, in words. */
  floorCause: string | null;
  /** MAX_HAZARDS of the `hazardCount` that were found: the first, with certain ones preferred. */
  hazards: Hazard[];
  hazardCount: number;
  /** Most severe first. */
  findings: Finding[];
  unchecked: Unchecked[];
  /** What the analysis could not tell. The trace's own warnings are not repeated here. */
  warnings: Warning[];
}

export const MAX_STATISTICS = 10_000;
export const MAX_HAZARDS = 1000;
