/** `input`: the user gave something unusable. The others: the build or the run went wrong. */
export type FailureKind =
  | 'input'
  | 'no-driver'
  | 'build'
  /** A driver refused or failed a call. It has this name under CUDA too. */
  | 'opencl'
  | 'unsupported'
  | 'crash'
  | 'timeout'
  /** Another machine could not be reached, cannot run clscope, or was cut off. */
  | 'machine'
  | 'wrong-output'
  | 'cancelled'
  | 'internal';

export interface Diagnostic {
  file: string;
  /** Lines and columns count from 1. */
  line: number;
  column: number;
  severity: 'error' | 'warning' | 'note';
  message: string;
}

/** A macro or a header that a build lacks. */
export interface Missing {
  kind: 'macro' | 'header';
  name: string;
  /** What to define the macro as, or the folder that has the header. */
  value: string;
  /** The file nearby that gives the macro this value. Absent: it is a guess. */
  foundIn?: string;
}

/** An error as plain data, which survives every process and thread boundary. */
export interface Failure {
  kind: FailureKind;
  message: string;
  /** What the user can do about it. */
  hint?: string;
  /** Long evidence, such as a build log. */
  detail?: string;
  diagnostics?: Diagnostic[];
  /** `options` are the form's build options, with all that is missing added. */
  remedy?: { missing: Missing[]; options: string };
}

/** An error whose message was written for the user. */
export class ClscopeError extends Error {
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure.message);
    this.failure = failure;
  }
}

export function inputError(message: string, hint?: string): ClscopeError {
  return new ClscopeError({ kind: 'input', message, hint });
}

export function unsupported(message: string, hint?: string): ClscopeError {
  return new ClscopeError({ kind: 'unsupported', message, hint });
}

export function toFailure(error: unknown): Failure {
  if (error instanceof ClscopeError) return error.failure;
  if (!(error instanceof Error)) return { kind: 'internal', message: String(error) };
  if (error.name === 'AbortError') return { kind: 'cancelled', message: 'Stopped.' };
  return { kind: 'internal', message: error.message, detail: error.stack };
}
