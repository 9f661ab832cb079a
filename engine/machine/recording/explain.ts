import type { Batches } from '#core/capture/recorder/batches.ts';
import { formatDuration } from '#core/base/units.ts';
import type { RecordedPart } from '#core/capture/recorder/part.ts';
import type { Warning } from '#core/trace/model.ts';
import type { Injection } from './environment.ts';
import type { Ending } from './program.ts';

function whyNothing(aftermath: Aftermath): string {
  const { injection, counts, processCount, survivors, ending, wasStopped, part, endNs } = aftermath;
  const { route, loader } = injection;
  if (part.from > endNs)
    return `the program ended after ${formatDuration(endNs)}, before the delay of ${formatDuration(part.from)} was over.`;
  if (processCount > 0 && (part.from > 0 || (part.until ?? Infinity) < endNs))
    return `the program enqueued nothing between ${formatDuration(part.from)} and ${formatDuration(Math.min(part.until ?? Infinity, endNs))}, the part that was recorded.`;
  if (survivors.length > 0)
    return 'the program ended before any of its processes had enqueued a command.';
  if (counts.queues > 0) return 'the program made a command queue, and enqueued nothing on it.';
  if (aftermath.lostCuda) return 'CUPTI reported none of the program’s work.';
  if (processCount > 0)
    return 'the program started OpenCL or CUDA, and made no command queue or stream. If it found no device, "clscope doctor" says why.';
  if (!loader)
    return 'the program did not start CUDA, and no OpenCL loader (libOpenCL.so.1) was found for it. "clscope doctor" says how to get one.';
  if (route === 'layer' && !loader.supportsLayers)
    return `the program's loader, ${loader.path}, has no support for layers. Leave out --route.`;
  const neverLoaded = `no OpenCL call came through ${loader.path}, and clscope’s layer was never loaded.`;
  if (ending.exitStatus !== 0 && !wasStopped)
    return `the program failed with exit status ${ending.exitStatus}, so see what it printed. Until then ${neverLoaded}`;
  const unseen =
    route === 'layer'
      ? 'or it, or a program that it starts, resets OPENCL_LAYERS or uses a loader that ignores the layer: try "clscope record --route loader"'
      : 'or it opens a loader or a driver by its full path, is linked statically, or clears its environment';
  return `${neverLoaded} Either the program made none or found no driver, ${unseen}.`;
}

export interface Aftermath {
  injection: Injection;
  ending: Ending;
  endNs: number;
  part: RecordedPart;
  wasStopped: boolean;
  /** The recording ended before the program, for a reason that has been given. */
  wasCutShort: boolean;
  counts: Batches['counts'];
  processCount: number;
  ranCuda: boolean;
  /** A warning has said why CUDA's work is missing. */
  lostCuda: boolean;
  /** The processes that are still running. */
  survivors: { pid: number; hasLoadedDriver: boolean }[];
}

const CUDA_LOSS =
  ' Its last CUDA calls and their work may be missing, uncounted, since their records wait inside the program.';

/** What a reader of the trace should know about how the recording ended. */
export function explainEnding(aftermath: Aftermath): Warning[] {
  const { ending, wasStopped, counts, survivors } = aftermath;
  const warnings: Warning[] = [];
  if (counts.commands === 0 && !aftermath.wasCutShort) {
    const message = `Nothing was recorded: ${whyNothing(aftermath)}`;
    warnings.push({ code: 'nothing-recorded', message });
  }
  const loss = aftermath.ranCuda && ending.signal ? CUDA_LOSS : '';
  if (wasStopped)
    warnings.push({ code: 'stopped', message: `The program was stopped before its end.${loss}` });
  else if (ending.signal)
    warnings.push({
      code: 'program-killed',
      message: `The program was ended by ${ending.signal}.${loss}`,
    });
  else if (ending.exitStatus !== 0 && counts.commands > 0)
    warnings.push({
      code: 'program-failed',
      message: `The program ended with exit status ${ending.exitStatus}, so it may not have done all of its work.`,
    });
  if (survivors.length > 0) {
    // A helper that never used a device, such as an agent or a bus, does not make the trace partial.
    const isPartial =
      counts.commands === 0 || survivors.some(({ hasLoadedDriver }) => hasLoadedDriver);
    warnings.push({
      code: isPartial ? 'still-running' : 'left-running',
      message: `The recording ended with the program, which left a process running (${survivors.map(({ pid }) => pid).join(', ')}). What that does from now on is missing.`,
    });
  }
  return warnings;
}
