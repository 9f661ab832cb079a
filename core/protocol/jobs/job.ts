import type { ZodType } from 'zod';
import type { Failure } from '../../base/errors.ts';
import type { ProgramInfo } from '../../workload/program/model.ts';
import type { CaptureEvent } from '../../capture/events.ts';

/** What any job may report while it works. */
export type CommonEvent =
  | { kind: 'progress'; label: string; done?: number; total?: number }
  /** What the kernel or the driver printed. */
  | { kind: 'output'; stream: 'stdout' | 'stderr'; text: string }
  | { kind: 'built'; program: ProgramInfo }
  /** A job that makes several traces numbers them from 0. */
  | { kind: 'capture'; trace: number; event: CaptureEvent };

/** One thing that the app and the CLI can ask of the engine. */
export interface JobContract<Request, Result, Event = never> {
  request: ZodType<Request>;
  /** Every file and folder that the request names, so that the app can check access to them. */
  paths(request: Request): string[];
  /** Never set: it only carries the two types. */
  types?: { result: Result; event: Event };
}

export type Outcome<Result> = { ok: true; result: Result } | { ok: false; failure: Failure };

export interface RunningJob<Result> {
  /** Settles after the last event, and never rejects. */
  outcome: Promise<Outcome<Result>>;
  stop(): void;
}
