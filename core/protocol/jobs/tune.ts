import * as z from 'zod';
import {
  earlierTuning,
  identityOf,
  trial,
  tuningSoFar,
  wishes,
  type Configuration,
  type Skipped,
  type Subject,
  type Trial,
  type Tuning,
} from '../../studies/tune/model.ts';
import type { JobContract } from './job.ts';
import { deviceChoice, pathsOfTarget, target } from '../../workload/form/target.ts';

const request = wishes.extend({
  device: deviceChoice,
  target,
  /** How long one configuration may take. Absent: derived from the present one's time. */
  limitSeconds: z.number().positive().optional(),
  seed: z.int().nonnegative().optional(),
  /** A tuning to go on from. It is passed over, with a note, if its times are not comparable. */
  earlier: earlierTuning.optional(),
  /** Set by the supervisor when it starts a new engine: what this start has done so far. */
  done: earlierTuning.omit({ basis: true }).extend({ seconds: z.number() }).optional(),
});

export type TuneEvent =
  /** The target runs as it is. Without its output nothing can be judged, so a hang ends the sweep. */
  | { kind: 'original'; limitSeconds: number }
  | { kind: 'subject'; subject: Subject }
  /** What is taken over from the earlier tuning. */
  | { kind: 'earlier'; trials: Trial[]; skipped: Skipped[] }
  /** What a crash or a hang from now on is to be blamed on, if nothing else is being built. */
  | {
      kind: 'trying';
      configuration: Configuration;
      isBuild: boolean;
      isAlone: boolean;
      limitSeconds: number;
    }
  | { kind: 'trial'; trial: Trial }
  | { kind: 'skipped'; skipped: Skipped }
  /** The sweep is over, and the best is being measured again. */
  | { kind: 'confirming'; tuning: Tuning; limitSeconds: number };

export const tuneJob: JobContract<z.infer<typeof request>, Tuning, TuneEvent> = {
  request,
  needsDeviceAlone: true,
  reads: ({ target }) => pathsOfTarget(target),
  writes: () => [],
};

/** What a tuning has found once this event has come. The first release's journals lack some fields. */
export function withEvent(before: Tuning | null, event: { kind: string }): Tuning | null {
  const own = event as TuneEvent;
  const { subject, trials = [], skipped = [] } = before ?? {};
  if (own.kind === 'subject') return tuningSoFar(own.subject, trials, skipped);
  if (!subject) return before;
  switch (own.kind) {
    case 'earlier':
      return tuningSoFar(subject, own.trials, own.skipped);
    case 'trial': {
      // One that was right at first may turn out wrong when it is run again.
      const added = trial.parse(own.trial);
      const isOther = (other: Trial) => identityOf(other) !== identityOf(added);
      const kept = added.status === 'wrong' ? trials.filter(isOther) : trials;
      return tuningSoFar(subject, [...kept, added], skipped);
    }
    case 'skipped':
      return tuningSoFar(subject, trials, [...skipped, own.skipped]);
    default:
      return before;
  }
}
