import { z } from 'zod';
import {
  defineName,
  defineValue,
  trial,
  type Configuration,
  type Subject,
  type Trial,
  type Tuning,
} from '../../studies/tune/model.ts';
import type { JobContract } from './job.ts';
import { deviceChoice, pathsOfTarget, target } from '../../workload/form/target.ts';

export const MAX_REPEATS = 10_000;

const request = z.object({
  device: deviceChoice,
  target,
  /** Of a workload's kernels. Absent: the one that takes the most time. */
  kernel: z.string().optional(),
  defines: z.record(defineName, z.array(defineValue).min(1)).optional(),
  /** Absent: the legal ones, and the driver's choice. */
  locals: z.array(trial.shape.local).min(1).optional(),
  repeat: z.int().positive().max(MAX_REPEATS).optional(),
  /** The relative error that an output may have, beyond what the kernel's own runs differ by. */
  tolerance: z.number().nonnegative().optional(),
  /** How long one configuration may take. Absent: derived from the present one's time. */
  limitSeconds: z.number().positive().optional(),
  /** Set by the supervisor when it starts a new engine: the trials that need no repeating. */
  done: z.array(trial).optional(),
  /** Likewise: the configurations whose build crashed or hung, as they are described. */
  unbuilt: z.array(z.string()).optional(),
});

export type TuneEvent =
  /** The target runs as it is. Without its output nothing can be judged, so a hang ends the sweep. */
  | { kind: 'original'; limitSeconds: number }
  | { kind: 'subject'; subject: Subject }
  /** What a crash or a hang from now on is to be blamed on. */
  | { kind: 'trying'; configuration: Configuration; isBuild: boolean; limitSeconds: number }
  | { kind: 'trial'; trial: Trial }
  /** The sweep is over, and the best is being measured again. */
  | { kind: 'confirming'; tuning: Tuning; limitSeconds: number };

export const tuneJob: JobContract<z.infer<typeof request>, Tuning, TuneEvent> = {
  request,
  needsDeviceAlone: true,
  reads: ({ target }) => pathsOfTarget(target),
  writes: () => [],
};
