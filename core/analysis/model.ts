import type { CommandRow, CommandType, Nanoseconds } from '../trace/model.ts';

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
  /** Whether two of its commands were seen running at once, or out of turn. */
  outOfOrderObserved: boolean;
}

/** Plain data, like the trace that it explains. A figure that is undefined is null. */
export interface Analysis {
  startNs: Nanoseconds | null;
  elapsedNs: number | null;
  overlapNs: number | null;
  idleNs: number | null;
  /** The time during which at least one command of the type ran. */
  busyNs: Partial<Record<CommandType, number>>;
  /** One entry for each of `Trace.queues`. */
  queues: QueueUse[];
  /** Largest total first. */
  statistics: NameStatistics[];
  /** For each row: an index into START_REASONS, and the row that it waited for or NONE. */
  starts: { reason: Uint8Array; cause: Int32Array };
  criticalPath: CriticalPath;
  /** The time that no ordering of these commands can beat, derived from their durations. */
  floorNs: number | null;
  hazards: Hazard[];
  findings: Finding[];
}
