import { z } from 'zod';
import type { JobContract } from './job.ts';
import { deviceChoice, pathsOfTarget, target } from './target.ts';

const request = z.object({ device: deviceChoice, target });

export const tuneJob: JobContract<z.infer<typeof request>, unknown> = {
  request,
  paths: ({ target }) => pathsOfTarget(target),
};
