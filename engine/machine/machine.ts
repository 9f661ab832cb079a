import { watchForRest } from '#core/base/rest.ts';
import type { JobName } from '#core/protocol/jobs/index.ts';
import { startEngineAhead } from './engine-process.ts';
import { startExplaining } from './explaining.ts';
import { compareAndCount } from './counted-versions.ts';
import type { JobStarter, Preparer, StartJob } from './job-starter.ts';
import { withKernelHelp } from './kernel-help.ts';
import { startRecording } from './recording/start-recording.ts';
import { runInEngine } from './run-in-engine.ts';
import { startTuning } from './tuning.ts';

/** A computer with devices. It starts jobs, supervises them, and records programs. */
export interface Machine {
  start: StartJob;
}

/** The jobs with a part that runs on the user's computer, whichever machine has the device. */
const PREPARERS: { [Name in JobName]?: Preparer<Name> } = {
  compare: (request, onEvent, options, onMachine) =>
    compareAndCount(request, onEvent, options, onMachine, prepared(onMachine)),
  explain: startExplaining,
};

/** The jobs that are more than one engine process. These run beside the device, as its watchdog must. */
const OWN_SUPERVISORS: { [Name in JobName]?: JobStarter<Name> } = {
  record: startRecording,
  tune: startTuning,
};

export const startBesideDevice: StartJob = (name, request, onEvent, options = {}) =>
  OWN_SUPERVISORS[name]?.(request, onEvent, options) ??
  runInEngine(name, request, onEvent, options);

function prepared(onMachine: StartJob): StartJob {
  return (name, request, onEvent, options = {}) =>
    PREPARERS[name]?.(request, onEvent, options, onMachine) ??
    onMachine(name, request, onEvent, options);
}

export function machineOf(onMachine: StartJob): Machine {
  return { start: withKernelHelp(prepared(onMachine)) };
}

export const thisMachine = machineOf(startBesideDevice);

/** For a process that outlives its jobs. An engine loads only while no job runs, to disturb none. */
export function thisMachineKeptReady(): Machine {
  const watch = watchForRest(startEngineAhead);
  return {
    start(...given) {
      const job = thisMachine.start(...given);
      watch(job.outcome);
      return job;
    },
  };
}
