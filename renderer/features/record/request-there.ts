import type { Startup } from '#core/protocol/app/service.ts';
import type { JobRequest } from '#core/protocol/jobs/index.ts';
import { requestOf, type RecordForm } from './request.ts';

/** The program and its folder are the other machine's, and what is captured comes to this one. */
export function requestThere(
  form: RecordForm,
  here: Pick<Startup, 'homeFolder' | 'workingFolder'>,
  homeFolder: string,
): JobRequest<'record'> {
  const { capture } = requestOf({ ...form, program: '', args: '', folder: '' }, here);
  return { ...requestOf(form, { homeFolder, workingFolder: homeFolder }), capture };
}
