import { DRY_RUN_VERSION } from '#core/workload/dry-run/outline.ts';
import { fitLaunch, type Fit, type FitRequest } from '#core/workload/form/fit.ts';
import { KeptAnswer } from '#system/kept-answers.ts';

/** The search for a hard kernel's guesses takes tenths of a second, which only its first run pays. */
export function keptFit(request: FitRequest): Fit {
  const { device, launch, ...rest } = request;
  const { localMemoryBytes, maxAllocationBytes, maxWorkItemSizes } = device;
  const limits = [localMemoryBytes, maxAllocationBytes, maxWorkItemSizes];
  const question = [DRY_RUN_VERSION, rest, limits, launch.range, launch.numbers];
  const kept = new KeptAnswer<Fit>('guesses', question);
  return kept.read() ?? kept.keep(fitLaunch(request));
}
