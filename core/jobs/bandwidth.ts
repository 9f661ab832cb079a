import { z } from 'zod';
import type { JobContract } from './job.ts';
import { deviceChoice } from './target.ts';

const request = z.object({ device: deviceChoice });

export const bandwidthJob: JobContract<z.infer<typeof request>, unknown> = {
  request,
  paths: () => [],
};
