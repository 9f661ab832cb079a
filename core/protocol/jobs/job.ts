import type { ZodType } from 'zod';
import type { Failure } from '../../base/errors.ts';
import type { ProgramInfo } from '../../workload/program/model.ts';
import type { Target } from '../../workload/form/target.ts';
import type { CaptureEvent } from '../../capture/events.ts';
import type { Provenance } from '../provenance.ts';

/** What any job may report while it works. */
export type CommonEvent =
  | { kind: 'progress'; label: string; done?: number; total?: number }
  /** What the kernel or the driver printed. */
  | { kind: 'output'; stream: 'stdout' | 'stderr'; text: string }
  /** Sent once the device is open and the sources are read. */
  | { kind: 'measuring'; provenance: Provenance }
  | { kind: 'built'; program: ProgramInfo }
  /** A job that makes several traces numbers them from 0. */
  | { kind: 'capture'; trace: number; event: CaptureEvent };

/** A program of the user's own, which can read and write anything. */
export interface Launch {
  command: string[];
  folder: string;
  /** A variable such as LD_PRELOAD runs code too, so whoever approves the command must see it. */
  env?: Record<string, string>;
  /** Where the job saves files of its own naming. */
  savesTo?: string;
}

/**
 * One thing that the app and the CLI can ask of a machine. They learn all that they must check
 * from here, and know no job by name.
 */
export interface JobContract<Request, Result, Event = never> {
  request: ZodType<Request>;
  /** It measures, so that other work on the device or the processor would falsify it. */
  needsDeviceAlone: boolean;
  /** The files that the request names. A `target` in it names more, which its text tells. */
  reads(request: Request): string[];
  writes(request: Request): string[];
  /** The very objects in the request, where it has others than one named `target`. */
  targets?(request: Request): Target[];
  /** Of a workload's files it reads the programs, and none of the data. */
  onlyBuilds?: boolean;
  launches?(request: Request): Launch;
  /** The same request, with another folder in the place of its launch's `savesTo`. */
  savingTo?(request: Request, folder: string): Request;
  /** The files that it made under names of its own. */
  made?(result: Result): string[];
  /** Never set: it only carries the two types. */
  types?: { result: Result; event: Event };
}

export type Outcome<Result> = { ok: true; result: Result } | { ok: false; failure: Failure };

export interface RunningJob<Result> {
  /** Settles after the last event, and never rejects. */
  outcome: Promise<Outcome<Result>>;
  stop(): void;
}
