import * as z from 'zod';
import { deviceChoice, pathsOfTarget, target } from '../../workload/form/target.ts';
import type { ProgramSpec } from '../../workload/program/model.ts';
import type { DeviceMacros } from '../../workload/syntax/macros.ts';
import type { JobContract } from './job.ts';

const request = z.object({ device: deviceChoice, target });

export interface DeviceSources {
  programs: { spec: ProgramSpec; macros: DeviceMacros }[];
}

/** Builds the target's programs, and tells what clang needs to read them as the device does. */
export const sourcesJob: JobContract<z.infer<typeof request>, DeviceSources> = {
  request,
  needsDeviceAlone: false,
  reads: ({ target }) => pathsOfTarget(target),
  writes: () => [],
  onlyBuilds: true,
};
