import { z } from 'zod';
import { captureRequest, type CaptureResult } from '../../workload/recorded/request.ts';
import type { JobContract } from './job.ts';

/** How the recorder gets into the program: as a layer of its loader, or in the loader's place. */
export const ROUTES = ['layer', 'loader'] as const;
export type Route = (typeof ROUTES)[number];

const request = z.object({
  program: z.string(),
  args: z.array(z.string()),
  folder: z.string(),
  capture: captureRequest.optional(),
  /** Absent: `layer` if the program's loader supports layers. */
  route: z.enum(ROUTES).optional(),
});
export type RecordRequest = z.infer<typeof request>;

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
  launches: ({ program, args, folder, capture }) => ({
    command: [program, ...args],
    folder,
    savesTo: capture?.folder,
  }),
  savingTo: (request, folder) => ({
    ...request,
    capture: request.capture && { ...request.capture, folder },
  }),
  made: ({ captured }) => captured?.workloads.flatMap(({ path, files }) => [...files, path]) ?? [],
};
