import { Option } from 'commander';
import type { Iterations } from '#core/analysis/phases/iterations.ts';
import { narrowTo } from '#core/analysis/phases/narrow.ts';
import { RANGE_FORMS } from '#core/analysis/phases/range-text.ts';
import { ClscopeError } from '#core/base/errors.ts';
import type { Trace } from '#core/trace/model.ts';

export function rangeOption(): Option {
  return new Option('--range <range>', `only this part of a trace: ${RANGE_FORMS}`);
}

/** The whole trace where no range is given. `path` tells which of several lacks the range. */
export function narrowed(
  trace: Trace,
  range: string | undefined,
  path?: string,
): { trace: Trace; iterations?: Iterations | null } {
  try {
    return range === undefined ? { trace } : narrowTo(trace, range);
  } catch (error) {
    if (path === undefined || !(error instanceof ClscopeError)) throw error;
    throw new ClscopeError({ ...error.failure, message: `${path}: ${error.message}` });
  }
}
