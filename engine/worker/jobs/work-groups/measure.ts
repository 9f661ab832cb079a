import { ClscopeError, inputError } from '#core/base/errors.ts';
import type { CommonEvent } from '#core/protocol/jobs/job.ts';
import type { KernelOperation, MemorySpec, Plan } from '#core/workload/plan/model.ts';
import type { ProgramSpec } from '#core/workload/program/model.ts';
import type { Warning, WorkGroupTimes } from '#core/trace/model.ts';
import { NOT_MEASURED } from '#core/analysis/work-groups/launch.ts';
import { prerequisitesOf } from '#core/studies/work-groups/prerequisites.ts';
import { suggest } from '#core/base/suggest.ts';
import type { Session } from '../../../backends/session.ts';
import { measureLaunch } from './measure-launch.ts';

export interface MeasureRequest {
  session: Session;
  programs?: readonly ProgramSpec[];
  memories: readonly MemorySpec[];
  /** The plan that was run. A result's `command` is a place in it. */
  plan: Plan;
  /** A step's or a kernel's name. Absent: the first step of every name. */
  step?: string;
  emit(event: CommonEvent): void;
}

/** Each costs a build and some twenty runs of all that leads up to it. */
export const MOST_STEPS = 12;

export function chooseSteps(
  { commands }: Plan,
  step: string | undefined,
): [place: number, KernelOperation][] {
  const firsts = new Map<string, [number, KernelOperation]>();
  commands.forEach(({ operation }, place) => {
    if (operation.type !== 'kernel' || firsts.has(operation.name)) return;
    firsts.set(operation.name, [place, operation]);
  });
  if (step === undefined) return [...firsts.values()];
  const named = firsts.get(step);
  const chosen = named ? [named] : [...firsts.values()].filter(([, { kernel }]) => kernel === step);
  if (chosen.length > 0) return chosen;
  throw inputError(`No kernel step is named "${step}".`, suggest(step, [...firsts.keys()]));
}

/** Overwrites the session's buffers. A kernel that cannot be measured gets a warning that says why. */
export async function measureWorkGroups(
  request: MeasureRequest,
): Promise<{ workGroups: WorkGroupTimes[]; warnings: Warning[] }> {
  const { session, memories, plan, emit } = request;
  const workGroups: WorkGroupTimes[] = [];
  const warnings: Warning[] = [];
  const warn = (message: string) => warnings.push({ code: NOT_MEASURED, message });
  const steps = chooseSteps(plan, request.step);
  if (steps.length === 0) warn('This workload has no kernel step, and so no work-groups.');
  if (steps.length > MOST_STEPS) {
    warn(
      `Only the first ${MOST_STEPS} of ${steps.length} kernel steps were measured. Name another to measure it.`,
    );
  }

  const rates = session.devices.map(() => new Map<string, number | null>());
  for (const [command, kernel] of steps.slice(0, MOST_STEPS)) {
    emit({ kind: 'progress', label: `Timing the work-groups of ${kernel.name}` });
    const { device } = plan.queues[plan.commands[command].queue];
    const earlier = plan.commands.slice(0, command).map(({ operation }) => operation);
    try {
      const times = await measureLaunch({
        session,
        device,
        rates: rates[device],
        memories,
        kernel,
        prerequisites: prerequisitesOf(kernel, earlier, memories),
      });
      workGroups.push({ command, ...times });
    } catch (error) {
      if (!(error instanceof ClscopeError)) throw error;
      warn(`The work-groups of ${kernel.name} were not measured. ${error.message}`);
    }
  }
  return { workGroups, warnings };
}
