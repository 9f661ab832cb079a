import type { Batches } from '#core/capture/recorder/batches.ts';
import type { Warning } from '#core/trace/model.ts';
import type { Injection } from './environment.ts';
import type { Ending } from './program.ts';

function whyNothing({ route, loader }: Injection, processCount: number, queues: number): string {
  if (queues > 0) return 'the program made a command queue, and enqueued nothing on it.';
  if (processCount > 0)
    return 'the program called OpenCL, and made no command queue. If it found no device, "clscope doctor" says why.';
  if (!loader)
    return 'no OpenCL loader (libOpenCL.so.1) was found for the program. "clscope doctor" says how to get one.';
  if (route === 'layer' && !loader.supportsLayers)
    return `the program's loader, ${loader.path}, has no support for layers. Leave out --route.`;
  const unseen =
    route === 'layer'
      ? 'or it, or a program that it starts, uses another loader that has no layers: try "clscope record --route loader"'
      : 'or it opens a loader or a driver by its full path, is linked statically, or clears its environment';
  return `no OpenCL call came through ${loader.path}. Either the program made none or found no driver, ${unseen}.`;
}

export interface Aftermath {
  injection: Injection;
  ending: Ending;
  wasStopped: boolean;
  counts: Batches['counts'];
  processCount: number;
  /** Recorded processes that are still running. */
  survivors: number[];
}

/** What a reader of the trace should know about how the recording ended. */
export function explainEnding(aftermath: Aftermath): Warning[] {
  const { injection, ending, wasStopped, counts, processCount, survivors } = aftermath;
  const warnings: Warning[] = [];
  if (counts.commands === 0) {
    const why = whyNothing(injection, processCount, counts.queues);
    warnings.push({ code: 'nothing-recorded', message: `Nothing was recorded: ${why}` });
  }
  if (ending.signal && !wasStopped)
    warnings.push({
      code: 'program-killed',
      message: `The program was ended by ${ending.signal}.`,
    });
  if (survivors.length > 0) {
    warnings.push({
      code: 'still-running',
      message: `The recording ended with the program, which left a process running (${survivors.join(', ')}). What that does from now on is missing.`,
    });
  }
  return warnings;
}
