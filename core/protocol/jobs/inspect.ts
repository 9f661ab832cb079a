import * as z from 'zod';
import type { Outline } from '../../workload/dry-run/outline.ts';
import type { ProgramInfo } from '../../workload/program/model.ts';
import type { JobContract } from './job.ts';
import { deviceChoice, pathsOfTarget, target } from '../../workload/form/target.ts';

const request = z.object({ device: deviceChoice, target });

export interface Inspection {
  programs: ProgramInfo[];
  /** What `fillForm` needs to know of the files that the form's arguments name. */
  fileShapes: Record<string, number[]>;
  outline?: Outline;
}

/** Builds the target's programs, and runs nothing. */
export const inspectJob: JobContract<z.infer<typeof request>, Inspection> = {
  request,
  needsDeviceAlone: false,
  reads: ({ target }) => pathsOfTarget(target),
  writes: () => [],
  onlyBuilds: true,
};
