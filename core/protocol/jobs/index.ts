import { bandwidthJob } from './bandwidth.ts';
import { compareJob } from './compare.ts';
import { devicesJob } from './devices.ts';
import { explainJob } from './explain.ts';
import { inspectJob } from './inspect.ts';
import type { CommonEvent, JobContract } from './job.ts';
import { recordJob } from './record.ts';
import { runJob } from './run.ts';
import { sourcesJob } from './sources.ts';
import { tuneJob } from './tune.ts';
import type { Target } from '../../workload/form/target.ts';
import type { z } from 'zod';

export const JOBS = {
  devices: devicesJob,
  inspect: inspectJob,
  run: runJob,
  compare: compareJob,
  tune: tuneJob,
  sources: sourcesJob,
  explain: explainJob,
  bandwidth: bandwidthJob,
  record: recordJob,
};

export type JobName = keyof typeof JOBS;
type TypesOf<Name extends JobName> = NonNullable<(typeof JOBS)[Name]['types']>;
export type JobRequest<Name extends JobName> = z.output<(typeof JOBS)[Name]['request']>;
export type JobResult<Name extends JobName> = TypesOf<Name>['result'];
export type JobEvent<Name extends JobName> = CommonEvent | TypesOf<Name>['event'];

export function contractOf<Name extends JobName>(
  name: Name,
): JobContract<JobRequest<Name>, JobResult<Name>> {
  return JOBS[name] as JobContract<JobRequest<Name>, JobResult<Name>>;
}

/** The kernels and workloads of a request, whose texts name more files than `reads` does. */
export function targetsOf<Name extends JobName>(name: Name, request: JobRequest<Name>): Target[] {
  const given: JobRequest<JobName> = request;
  return contractOf(name).targets?.(request) ?? ('target' in given ? [given.target] : []);
}
