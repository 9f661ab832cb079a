import type { Rate } from './transfer.ts';
import type { CommandRow, CommandType, Nanoseconds, Warning } from '../trace/model.ts';

/** Why a command started when it did. */
export const START_REASONS = [
  'unknown',
  'dependency',
  'queue-order',
  'barrier',
  'user-event',
  'late-host',
  'driver',
] as const;
export type StartReason = (typeof START_REASONS)[number];

export interface NameStatistics {
  /** Index into `Trace.names`. */
  name: number;
  type: CommandType;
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

export interface CriticalPath {
  /** Earliest first. */
  rows: Uint32Array;
  /** Where the path's time went. The parts add up to the elapsed time. */
  parts: { label: string; type?: CommandType; ns: number }[];
}

export interface Hazard {
  rows: [CommandRow, CommandRow];
  /** A buffer's `id`. */
  buffer: number;
  kind: 'read-after-write' | 'write-after-read' | 'write-after-write';
  /** It rests on an access that was only assumed. */
  possible: boolean;
}

export interface Finding {
  code: string;
  severity: 'problem' | 'advice' | 'note';
  title: string;
  evidence: string;
  nextStep: string;
  /** The commands that show it best. */
  rows: CommandRow[];
}

export interface QueueUse {
  commandCount: number;
  busyNs: number;
  overlapNs: number;
  /** Whether two of its commands were seen running at once, or out of turn. */
  outOfOrderObserved: boolean;
}

/** Plain data, like the trace that it explains. A figure that is undefined is null. */
export interface Analysis {
  startNs: Nanoseconds | null;
  elapsedNs: number | null;
  /** The part of the elapsed time in which clscope restored buffers between two repeats. */
  betweenRepeatsNs: number;
  /** The first row of every repeat after the first. */
  repeatStarts: CommandRow[];
  /** The elapsed time of each repeat; one entry for a trace that has no repeats. */
  repeatsNs: number[];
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
  /** For each row: an index into START_REASONS, and the last to end of the rows before it, or NONE. */
  starts: { reason: Uint8Array; cause: Int32Array };
  criticalPath: CriticalPath;
  /** The time that no ordering of these commands can beat, derived from their durations. */
  floorNs: number | null;
  /** What sets the floor, in words. */
  floorCause: string | null;
  /** The first MAX_HAZARDS of the `hazardCount` that were found. */
  hazards: Hazard[];
  hazardCount: number;
  /** Most severe first. */
  findings: Finding[];
  /** What the analysis could not tell. The trace's own warnings are not repeated here. */
  warnings: Warning[];
}

export const MAX_STATISTICS = 10_000;
export const MAX_HAZARDS = 1000;
