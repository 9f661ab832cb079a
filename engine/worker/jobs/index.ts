import type { JobName } from '#core/protocol/jobs/index.ts';
import { lacksForRecording } from '#system/recording-needs.ts';
import { handleBandwidth } from './bandwidth.ts';
import { handleCompare } from './compare.ts';
import type { JobHandler } from './context.ts';
import { handleExplain } from './explain.ts';
import { handleInspect } from './inspect.ts';
import { handleRun } from './run.ts';
import { handleSources } from './sources.ts';
import { handleTune } from './tune.ts';

/** `record` is absent: it runs the user's program, and needs no engine. */
export const JOB_HANDLERS: { [Name in JobName]?: JobHandler<Name> } = {
  devices: async ({ checksRecording }, context) => ({
    ...(await context.listDevices()),
    ...(checksRecording && { recording: lacksForRecording() }),
  }),
  inspect: handleInspect,
  sources: handleSources,
  run: handleRun,
  explain: handleExplain,
  compare: handleCompare,
  tune: handleTune,
  bandwidth: handleBandwidth,
};
