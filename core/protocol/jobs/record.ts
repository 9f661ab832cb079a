import * as z from 'zod';
import { LONGEST_SECONDS } from '../../capture/recorder/part.ts';
import {
  captureRequest,
  type CaptureRequest,
  type CaptureResult,
} from '../../workload/recorded/request.ts';
import type { JobContract } from './job.ts';

/** How the recorder gets into the program: as a layer of its loader, or in the loader's place. */
export const ROUTES = ['layer', 'loader'] as const;
export type Route = (typeof ROUTES)[number];

export const VARIABLE_NAME = /^[^=\0\s]+$/;

const request = z.object({
  program: z.string(),
  args: z.array(z.string()),
  folder: z.string(),
  /** Set for the program, over what it inherits. */
  env: z.record(z.string().regex(VARIABLE_NAME), z.string()).optional(),
  /** False takes no call stacks. */
  stacks: z.boolean().optional(),
  /** The part to record: it begins so long after the program's start, and lasts so long. */
  delaySeconds: z.number().nonnegative().max(LONGEST_SECONDS).optional(),
  durationSeconds: z.number().positive().max(LONGEST_SECONDS).optional(),
  capture: captureRequest.optional(),
  /** Absent: `layer` if the program's loader supports layers. */
  route: z.enum(ROUTES).optional(),
});
export type RecordRequest = z.infer<typeof request>;

/** The whole program once more, to capture what a recording of it has shown. */
export function secondRunOf(first: RecordRequest, capture: CaptureRequest): RecordRequest {
  const whole = { delaySeconds: undefined, durationSeconds: undefined, stacks: false };
  return { ...first, ...whole, capture };
}

export interface RecordResult {
  /** As a shell reports it: 128 plus the signal's number for a program that a signal ended. */
  exitStatus: number;
  /** The first workload file that `capture` made. */
  workloadPath: string | null;
  /** Absent unless something was to be captured. */
  captured?: CaptureResult;
  route: Route;
}

export const recordJob: JobContract<RecordRequest, RecordResult> = {
  request,
  needsDeviceAlone: true,
  reads: () => [],
  writes: () => [],
  launches: ({ program, args, folder, env, capture }) => ({
    command: [program, ...args],
    env,
    folder,
    savesTo: capture?.folder,
  }),
  savingTo: (request, folder) => ({
    ...request,
    capture: request.capture && { ...request.capture, folder },
  }),
  made: ({ captured }) => captured?.workloads.flatMap(({ path, files }) => [...files, path]) ?? [],
};
