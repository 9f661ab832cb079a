import type { Warning } from '../../trace/model.ts';
import { entryOf } from './records.ts';

/** What the recorder could not do, in the order of `Notice` in native/opencl/recorder/records.h. */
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
  launchNotSaved,
];

export function noticeOf(code: number, detail: string): Warning {
  return entryOf(NOTICES, code)(detail);
}

export function launchNotSaved(reason: string): Warning {
  return { code: 'launch-not-saved', message: `The launch was not saved: ${reason}.` };
}
