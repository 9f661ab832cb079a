import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { constants } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { inputError } from '#core/base/errors.ts';
import type { RecordRequest } from '#core/protocol/jobs/record.ts';
import { forwardCapped } from '../output.ts';
import { errorCode } from '#system/file-errors.ts';
import { FOLDER_VARIABLE } from './environment.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGKILL'] as const;
const SIGNAL_PATIENCE_MS = 3000;
/** A child that outlives the program keeps its pipes open. */
const OUTPUT_PATIENCE_MS = 500;
/** Helpers, such as those of Python's multiprocessing, end just after the program. */
const STRAGGLER_PATIENCE_MS = 500;

export type OutputListener = (stream: 'stdout' | 'stderr', text: string) => void;

export interface Ending {
  exitStatus: number;
  signal: NodeJS.Signals | null;
}

function hasInEnvironment(pid: string, entry: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(entry);
  } catch {
    return false;
  }
}

function signalIfAlive(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended already.
  }
}

function startError(error: unknown, program: string): unknown {
  const code = errorCode(error);
  if (code === 'ENOENT') {
    const hint = program.includes('/') ? undefined : `For one in the folder, write ./${program}.`;
    return inputError(`Cannot run ${program}: there is no such program.`, hint);
  }
  if (code === 'EACCES') return inputError(`Cannot run ${program}: it is not an executable file.`);
  return code ? inputError(`Cannot run ${program}: the system reports ${code}.`) : error;
}

export async function checkFolder(folder: string): Promise<void> {
  if (!(await stat(folder).catch(() => null))?.isDirectory())
    throw inputError(`Cannot run a program in ${folder}: there is no such folder.`);
}

/** The recorded program, with all that it starts. */
export class RecordedProgram {
  readonly ended: Promise<Ending>;
  /** By the host's monotonic clock. */
  endedAt: bigint | undefined;
  /** The same, without the wait for its helpers and its output. */
  exitedAt: bigint | undefined;
  private readonly child: ChildProcess;
  private readonly mark: string;
  private readonly sharesTerminal: boolean;
  private signalsSent = 0;
  private timer: NodeJS.Timeout | undefined;

  /** Without a listener, the program gets this process's standard streams. */
  static async start(
    { program, args, folder }: RecordRequest,
    env: NodeJS.ProcessEnv,
    onOutput: OutputListener | null,
  ): Promise<RecordedProgram> {
    try {
      const child = spawn(program, args, {
        cwd: folder,
        env,
        stdio: onOutput ? ['ignore', 'pipe', 'pipe'] : 'inherit',
        detached: onOutput !== null,
      });
      await once(child, 'spawn');
      return new RecordedProgram(child, `${FOLDER_VARIABLE}=${env[FOLDER_VARIABLE]}`, onOutput);
    } catch (error) {
      throw startError(error, program);
    }
  }

  private constructor(child: ChildProcess, mark: string, onOutput: OutputListener | null) {
    this.child = child;
    this.mark = mark;
    this.sharesTerminal = !onOutput && [0, 1, 2].some(isatty);
    for (const stream of ['stdout', 'stderr'] as const) {
      if (child[stream]) forwardCapped(child[stream], (text) => onOutput?.(stream, text));
    }
    this.ended = this.awaitEnd().finally(() => (this.endedAt = process.hrtime.bigint()));
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  /** Every living process of this recording: they are known by the variable that they inherit. */
  family(): number[] {
    const marked = readdirSync('/proc').filter(
      (name) => /^\d+$/.test(name) && hasInEnvironment(name, this.mark),
    );
    const { pid, exitCode, signalCode } = this.child;
    const own = pid !== undefined && exitCode === null && signalCode === null ? [pid] : [];
    return [...new Set([...own, ...marked.map(Number)])];
  }

  /** Asks as Ctrl+C does, then more firmly every few seconds, or at each further call. */
  stop(): void {
    clearTimeout(this.timer);
    const signal = STOP_SIGNALS[Math.min(this.signalsSent++, STOP_SIGNALS.length - 1)];
    // The terminal has sent its own, and many programs take a second one as an order to abort.
    if (signal !== 'SIGINT' || !this.sharesTerminal)
      for (const pid of this.family()) signalIfAlive(pid, signal);
    if (signal !== 'SIGKILL')
      this.timer = setTimeout(() => this.stop(), SIGNAL_PATIENCE_MS).unref();
  }

  private async awaitEnd(): Promise<Ending> {
    const closed = once(this.child, 'close');
    const [code, signal] = (await once(this.child, 'exit')) as [number, NodeJS.Signals | null];
    this.exitedAt = process.hrtime.bigint();
    const deadline = performance.now() + STRAGGLER_PATIENCE_MS;
    const isStopping = () => this.signalsSent > 0 && this.signalsSent < STOP_SIGNALS.length;
    while ((isStopping() || performance.now() < deadline) && this.family().length > 0)
      await delay(50);
    clearTimeout(this.timer);
    await Promise.race([closed, delay(OUTPUT_PATIENCE_MS, undefined, { ref: false })]);
    return { exitStatus: signal ? 128 + constants.signals[signal] : code, signal };
  }
}
