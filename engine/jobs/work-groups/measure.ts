import { ClscopeError } from '#core/errors.ts';
import type { CommonEvent } from '#core/jobs/job.ts';
import type { MemorySpec, Plan } from '#core/plan/model.ts';
import type { ProgramSpec } from '#core/program/model.ts';
import type { Warning, WorkGroupTimes } from '#core/trace/model.ts';
import type { Session } from '../../process/session.ts';

export interface MeasureRequest {
  session: Session;
  programs: readonly ProgramSpec[];
  memories: readonly MemorySpec[];
  plan: Plan;
  step?: string;
  emit(event: CommonEvent): void;
}

export function measureWorkGroups(
  request: MeasureRequest,
): Promise<{ workGroups: WorkGroupTimes[]; warnings: Warning[] }> {
  throw new ClscopeError({
    kind: 'unsupported',
    message: `Cannot measure ${request.plan.ordering}.`,
  });
}
