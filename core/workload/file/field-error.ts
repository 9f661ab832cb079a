import { ClscopeError } from '../../base/errors.ts';

export type FieldPath = readonly (string | number)[];

export interface FieldProblem {
  path: FieldPath;
  message: string;
  hint?: string;
  /** The field's name is at fault, and not its value. */
  inKey?: boolean;
}

/** A fault in one field of a workload, not yet tied to a line. */
export class FieldError extends ClscopeError {
  readonly path: FieldPath;

  constructor(path: FieldPath, cause: ClscopeError) {
    super(cause.failure);
    this.path = path;
  }
}

/** Runs `work`, and blames what it throws on the field `key` of the field being read. */
export function inField<T>(key: string | number, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof ClscopeError)) throw error;
    throw new FieldError([key, ...(error instanceof FieldError ? error.path : [])], error);
  }
}

/** `steps[2].args.n` */
export function formatFieldPath(path: FieldPath): string {
  return path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`))
    .join('')
    .replace(/^\./, '');
}
