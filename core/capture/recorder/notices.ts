import type { Warning } from '../../trace/model.ts';
import { entryOf } from './records.ts';

/** What the recorder could not do, in the order of `Notice` in native/shared/recorder/records.h. */
const NOTICES: ((detail: string) => Warning)[] = [
  (name: string): Warning => ({
    code: 'extension-calls',
    message: `The program looked up the extension function ${name}. Calls to it go straight to the driver, so its commands are missing here.`,
  }),
  (): Warning => ({
    code: 'foreign-event',
    message:
      'The program waited for an event that an extension made. That dependency is missing here, so a hazard may be false.',
  }),
  (): Warning => ({
    code: 'unprofiled-queue',
    message:
      'Profiling could not be turned on for a queue, which an extension made or the driver refused. Its commands have no times from the device.',
  }),
  (): Warning => ({
    code: 'unknown-memory',
    message:
      'A command used memory that clscope did not see allocated, such as a pipe or the program’s own. Hazards on that memory were not checked.',
  }),
  (): Warning => ({
    code: 'no-cupti',
    message:
      'The program started CUDA, which is recorded through CUPTI, and that was not found. Install the CUDA toolkit, or name its folder in CLSCOPE_CUDA.',
  }),
  (reason: string): Warning => ({
    code: 'no-cupti',
    message: `The program started CUDA, and CUPTI could not record it (${reason}). It serves one profiler at a time, and must be as new as the GPU.`,
  }),
];

export const HOST_RANGES_DROPPED: Warning = {
  code: 'host-ranges-dropped',
  message:
    'The program’s transfers used too many different addresses to keep. Hazards on the host’s memory were checked for the earlier ones only.',
};

export function noticeOf(code: number, detail: string): Warning {
  return entryOf(NOTICES, code)(detail);
}
