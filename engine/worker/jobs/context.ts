import type { JobEvent, JobName, JobRequest, JobResult } from '#core/protocol/jobs/index.ts';
import type { Api, DeviceListing } from '#core/workload/device/model.ts';
import type { ProgramInfo, ProgramSpec } from '#core/workload/program/model.ts';
import type { Session } from '../../backends/session.ts';

/** What a job has to work with, inside the engine's process. */
export interface JobContext<Name extends JobName> {
  emit(event: JobEvent<Name>): void;
  listDevices(): Promise<DeviceListing>;
  /** A context on the chosen device, and on further devices of its platform up to `deviceCount`. */
  openSession(deviceCount?: number, api?: Api): Promise<Session>;
  /** Only CUDA has a compiler apart from its driver. */
  buildWithoutDevice(program: ProgramSpec): Promise<ProgramInfo>;
}

export type JobHandler<Name extends JobName> = (
  request: JobRequest<Name>,
  context: JobContext<Name>,
) => Promise<JobResult<Name>>;
