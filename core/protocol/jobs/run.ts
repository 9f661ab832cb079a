import * as z from 'zod';
import type { BufferPreview } from '../../workload/file/preview.ts';
import type { JobContract } from './job.ts';
import { deviceChoice, pathsOfTarget, target } from '../../workload/form/target.ts';

const request = z.object({
  device: deviceChoice,
  target,
  ordering: z.string().optional(),
  repeat: z.int().positive().optional(),
  /** Measure work-group times, for every distinct kernel step or for the one of that name. */
  workGroups: z.union([z.boolean(), z.string()]).optional(),
  /** Buffer names, each with the file that receives it, in the format that its name asks for. */
  dumps: z.record(z.string(), z.string()).optional(),
  /** The file that receives the first program's device binary. */
  binary: z.string().optional(),
  /** Preview only the outputs, with no pictures and only their first few values. */
  briefPreviews: z.boolean().optional(),
});

export interface RunResult {
  previews: BufferPreview[];
}

/** Sent before anything runs: what was guessed for a form, by field or argument. */
export interface GuessesEvent {
  kind: 'guessed';
  guesses: [field: string, text: string][];
  /** What may still go wrong with them. */
  doubt?: string;
}

type RunEvent =
  | GuessesEvent
  /** Ahead of the result, where the job can still fail, as at an expectation. */
  | { kind: 'previews'; previews: BufferPreview[] }
  /** Around the writing of the dumps, which a stop would lose. */
  | { kind: 'saving'; isSaving: boolean };

export const runJob: JobContract<z.infer<typeof request>, RunResult, RunEvent> = {
  request,
  needsDeviceAlone: true,
  reads: ({ target }) => pathsOfTarget(target),
  writes: ({ dumps = {}, binary }) => Object.values(dumps).concat(binary ?? []),
};
