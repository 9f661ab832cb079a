import type { CommandType, HostCallKind } from '../../trace/model.ts';

/** A moment in which several things go on belongs to the first of them in this list. */
export const WALL_LABELS = {
  outside: 'Outside the range',
  untimed: 'Between repeats (untimed)',
  compiling: 'First-launch compilation',
  kernels: 'Kernels',
  transfers: 'Transfers',
  commands: 'Other commands',
  building: 'Building programs',
  ranks: 'Waiting for other ranks',
  clscope: 'clscope’s own work',
  calls: 'Other OpenCL calls',
  waiting: 'Waiting with the device idle',
  unrecorded: 'Not recorded',
  startup: 'Start-up',
  running: 'Host’s own work, running',
  asleep: 'Host’s own work, asleep',
  host: 'Host, running or asleep',
  unknown: 'Cause unknown',
};
export type WallPartName = keyof typeof WALL_LABELS;
export const WALL_PARTS = Object.keys(WALL_LABELS) as WallPartName[];

/** As a program meets them. */
export const SHOWN_ORDER: WallPartName[] = [
  'startup',
  'building',
  'compiling',
  'kernels',
  'transfers',
  'commands',
  'waiting',
  'ranks',
  'calls',
  'running',
  'asleep',
  'host',
  'clscope',
  'untimed',
  'unrecorded',
  'unknown',
];

/** Any other kind is one of the `calls`. */
export const PART_OF_CALL: Partial<Record<HostCallKind, WallPartName>> = {
  build: 'building',
  'blocking-enqueue': 'waiting',
  finish: 'waiting',
  wait: 'waiting',
  untimed: 'untimed',
  'all-ranks': 'ranks',
  'other-ranks': 'ranks',
};

/** Any other type is one of the `transfers`. Null for those that do no work. */
export const PART_OF_COMMAND: Partial<Record<CommandType, WallPartName | null>> = {
  kernel: 'kernels',
  other: 'commands',
  marker: null,
  barrier: null,
  user: null,
};

export interface WallTime {
  startNs: number;
  ns: number;
  /** They add up to `ns`. */
  parts: { name: WallPartName; label: string; ns: number }[];
  /** It says more than the elapsed time of the commands, and so comes first. */
  isHeadline: boolean;
}
