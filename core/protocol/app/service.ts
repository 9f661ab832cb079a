/**
 * Everything that the window and its workers may ask of the main process. Both ends take their
 * types from here, and the main process checks every request against its schema.
 */
import * as z from 'zod';
import type { Failure } from '../../base/errors.ts';
import { target } from '../../workload/form/target.ts';
import { JOBS, type JobEvent, type JobName, type JobResult } from '../jobs/index.ts';
import type { Outcome } from '../jobs/job.ts';
import {
  destination,
  machineAddress,
  type ConnectionState,
  type KnownMachine,
  type SshQuestion,
} from '../machines.ts';
import { menuItem } from './menu.ts';
import { runId, runSummary, type RunSummary } from './run-summary.ts';

export interface Startup {
  version: string;
  platform: string;
  homeFolder: string;
  /** Where the app was started, or the home folder if a desktop's launcher started it. */
  workingFolder: string;
  /** The window may read all that these two hold, and write none of it. */
  samplesFolder: string;
  examplesFolder: string;
  /** For what is captured from the timeline. An approved program may save there without a question. */
  capturesFolder: string;
  settings: Record<string, unknown>;
  recentFiles: string[];
  runs: RunSummary[];
  machines: KnownMachine[];
}

export type AppEvent =
  | { kind: 'command'; id: string }
  | { kind: 'open'; paths: string[] }
  | { kind: 'recent-files'; paths: string[] }
  | { kind: 'problem'; failure: Failure }
  /** These runs are no longer on disk. */
  | { kind: 'runs-dropped'; ids: string[] }
  | { kind: 'connection'; destination: string; connection: ConnectionState }
  | { kind: 'ssh-asks'; id: number; destination: string; question: SshQuestion }
  /** Or ssh no longer waits. */
  | { kind: 'ssh-answered'; id: number }
  | { kind: 'close'; edits: 'save' | 'discard' };

export type JobMessage<Name extends JobName = JobName> =
  JobEvent<Name> | { kind: 'outcome'; outcome: Outcome<JobResult<Name>> };

export interface FileChunk {
  bytes: Uint8Array;
  fileSize: number;
}

interface Method<Schema extends z.ZodType, Result> {
  request: Schema;
  /** Never set: it only carries the type. */
  result?: Result;
}

function gives<Result = undefined>() {
  return <Schema extends z.ZodType>(request: Schema): Method<Schema, Result> => ({ request });
}

const nothing = z.undefined();
const path = z.string().min(1).max(4096);
const title = z.string().max(200);
const filters = z.array(z.strictObject({ name: title, extensions: z.array(title) })).optional();
const contents = z.union([z.string(), z.instanceof(Uint8Array)]);
const writer = z.int();
const fileNames = z.array(path);
const newText = z.strictObject({ path, text: z.string(), copyOf: path.optional() });
export type NewText = z.infer<typeof newText>;

export const CALLS = {
  start: gives<Startup>()(nothing),

  /** Empty when the user cancels. */
  chooseFiles: gives<string[]>()(
    z.strictObject({
      title,
      filters,
      kind: z.enum(['file', 'files', 'folder']).default('file'),
      startAt: path.optional(),
    }),
  ),
  /** Null when the user cancels. With `opensAs`, the name gets that kind's ending if it lacks it. */
  chooseSavePath: gives<string | null>()(
    z.strictObject({
      title,
      name: path,
      filters,
      opensAs: z.enum(['workload', 'source']).optional(),
      /** It fails for any name of one of these, or of a file that they lead to. */
      inputs: z.array(target).default([]),
    }),
  ),
  /** The files that a build of it reads: those that can be edited, and those only to be watched. */
  findSources: gives<{ editable: string[]; watched: string[] }>()(target),
  readText: gives<string>()(z.strictObject({ path })),
  /** If the file no longer holds `basis`, nothing is written, and its text comes back. */
  saveText: gives<{ changedTo: string } | null>()(
    z.strictObject({ path, text: z.string(), basis: z.string() }),
  ),
  /** A chosen file, and after it the sources or the workload that must lie beside it. */
  saveNewTexts: gives()(z.array(newText).min(1).max(100)),
  writeFile: gives()(z.strictObject({ path, contents })),
  /** A long write, in pieces. The file is replaced by `endWrite`, or not at all. */
  beginWrite: gives<number>()(z.strictObject({ path })),
  write: gives()(z.strictObject({ writer, contents })),
  endWrite: gives()(z.strictObject({ writer })),
  addRecentFile: gives()(z.strictObject({ path })),

  /** Apart from the job's stream, so that a busy reader cannot delay it. */
  stopJob: gives()(z.strictObject({ id: runId })),
  keepRun: gives()(runSummary),
  /** Where to write the trace of a run that has neither a job nor a file of its own. */
  pathForRun: gives<string>()(z.strictObject({ id: runId })),
  forgetRun: gives()(z.strictObject({ id: runId })),

  /** Adds it, or changes its prefix. False where the user declines to have that run. */
  saveMachine: gives<boolean>()(machineAddress),
  forgetMachine: gives()(z.strictObject({ destination })),
  disconnectMachine: gives()(z.strictObject({ destination })),
  /** Null gives up the connection. */
  answerSsh: gives()(z.strictObject({ id: z.int(), answer: z.string().max(4096).nullable() })),

  writeSetting: gives()(z.strictObject({ key: title, value: z.json() })),
  setMenu: gives()(z.array(menuItem).max(200)),
  copyText: gives()(z.strictObject({ text: z.string() })),
  setUnsavedFiles: gives()(fileNames),
  askAboutUnsavedFiles: gives<'save' | 'discard' | 'cancel'>()(fileNames),
  closeWindow: gives()(nothing),
};

/** A stream gives an item only when asked for one, so a slow reader holds the writer back. */
export const STREAMS = {
  appEvents: gives<AppEvent>()(nothing),
  readFile: gives<FileChunk>()(z.strictObject({ path })),
  /** An item each time the file is changed, replaced or removed. */
  watchFile: gives<null>()(z.strictObject({ path })),
  /** Ends with the outcome. With `keep`, the messages go to disk too, as the run of that id. */
  job: gives<JobMessage[]>()(
    z.strictObject({
      name: z.enum(Object.keys(JOBS) as JobName[]),
      request: z.unknown(),
      id: runId,
      keep: z.boolean(),
      /** One of the user's machines. Absent: this computer. */
      host: destination.optional(),
    }),
  ),
  /** The messages of a kept job, as far as they reached the disk. */
  replayJob: gives<JobMessage[]>()(z.strictObject({ id: runId })),
};

type Methods = typeof CALLS & typeof STREAMS;
export type CallName = keyof typeof CALLS;
export type StreamName = keyof typeof STREAMS;
export type RequestOf<Name extends keyof Methods> = z.input<Methods[Name]['request']>;
export type CheckedRequestOf<Name extends keyof Methods> = z.output<Methods[Name]['request']>;
export type ResultOf<Name extends keyof Methods> =
  Methods[Name] extends Method<z.ZodType, infer Result> ? Result : never;

const id = z.int();

/** `next` and `close` name a stream by the id that opened it. */
export const envelope = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('call'),
    id,
    name: z.enum(Object.keys(CALLS) as CallName[]),
    request: z.unknown(),
  }),
  z.strictObject({
    kind: z.literal('open'),
    id,
    name: z.enum(Object.keys(STREAMS) as StreamName[]),
    request: z.unknown(),
  }),
  z.strictObject({ kind: z.enum(['next', 'close']), id }),
]);
export type Envelope = z.infer<typeof envelope>;

export interface Reply {
  id: number;
  outcome: Outcome<unknown>;
}
