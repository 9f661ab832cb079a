import type { Warning } from '#core/trace/model.ts';
import type { KernelOperation, Operation, Plan } from '#core/workload/plan/model.ts';
import type { COLLECTION_MODES, CreatedPlan, NativePlan } from './addon.ts';
import type { CallExplainer } from './call-failure.ts';
import type { Resources } from './operations.ts';

/** What differs between two APIs in preparing and running a plan. */
export interface PlanDriver {
  resources: Resources;
  /** `device` is where an operation first runs. */
  create(plan: Plan, tables: NativePlan<{ operation: Operation; device: number }>): CreatedPlan;
  collectionFor(isWatched: boolean): (typeof COLLECTION_MODES)[number];
  /** The size that is launched, where that is known. */
  localSizeOf(launch: KernelOperation): number[] | undefined;
  callNames: { launch: string; flush: string; finish: string; wait: string };
  callError: CallExplainer;
  /** For every capture. */
  warnings: Warning[];
  warmUpOutput: number | undefined;
}
