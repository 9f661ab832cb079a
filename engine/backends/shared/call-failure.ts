import type { ClscopeError } from '#core/base/errors.ts';

/** A driver's refusal, as the addon throws it. */
export interface CallFailure {
  call: string;
  status: number;
  /** Indices of the plan's operation and of the kernel's argument, where one is to blame. */
  operation?: number;
  argument?: number;
}

export function isCallFailure(error: unknown): error is CallFailure {
  return error instanceof Error && 'call' in error && 'status' in error;
}

/** Names the call, the status and the likely cause. `subject` is what the call was for. */
export type CallExplainer = (failure: CallFailure, subject?: string) => ClscopeError;

/** A driver's refusal in the user's terms. Any other error is passed on as it is. */
export function explained(error: unknown, callError: CallExplainer, subject?: string): unknown {
  return isCallFailure(error) ? callError(error, subject) : error;
}
