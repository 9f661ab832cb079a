import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { ClscopeError, type Failure } from '#core/base/errors.ts';
import type { ConnectionProgress, MachineAddress } from '#core/protocol/machines.ts';
import { serveAskpass, type Ask } from './askpass.ts';
import { installKit } from './install.ts';
import { assembleKit } from './kit.ts';
import type { FromAgent, JobNews, Places, ToAgent } from './messages.ts';
import { explainNoStart, startSsh } from './ssh-process.ts';
import { startScript } from './start-script.ts';
import { GarbledError, SilenceError, Wire } from './wire.ts';

const USUAL_PATIENCE_SECONDS = 30;
const ERROR_TAIL_CHARACTERS = 4000;
/** For ssh to end by itself, and so to tell the other side. */
const EXIT_GRACE_MS = 1000;

export const STOPPED: Failure = { kind: 'cancelled', message: 'Stopped.' };

export interface ConnectionOptions {
  onProgress: (progress: ConnectionProgress) => void;
  /** Absent: ssh asks at the terminal. */
  ask?: Ask;
}

function patienceSeconds(): number {
  const given = Number(process.env.CLSCOPE_SSH_TIMEOUT);
  return given > 0 ? Math.ceil(Math.min(given, 86_400)) : USUAL_PATIENCE_SECONDS;
}

/** One ssh process with the agent at its other end. Any number of jobs share it. */
export class Connection {
  /** Rejects where the agent never answers. */
  readonly opened: Promise<Places>;
  /** Gives what ended it, once all that had arrived has been handed on. */
  readonly closed: Promise<Failure>;
  /** By job. While a promise that one returns is pending, nothing more is read. */
  readonly listeners = new Map<number, (news: JobNews) => Promise<void>>();
  private ssh: ChildProcessWithoutNullStreams | undefined;
  private wire: Wire | undefined;
  private exited: Promise<unknown> = Promise.resolve();
  private said = '';
  private isClosing = false;

  constructor(
    private readonly address: MachineAddress,
    private readonly options: ConnectionOptions,
  ) {
    const opening = this.open();
    this.opened = opening.then(({ places }) => places);
    this.opened.catch(() => undefined);
    this.closed = opening.then(
      ({ messages }) => this.listen(messages),
      (error: unknown) => (error as ClscopeError).failure,
    );
  }

  async send(message: ToAgent): Promise<void> {
    await this.wire?.send(message);
  }

  /** The agent ends its jobs when its input closes. Nothing here waits for that. */
  close(): void {
    const { ssh } = this;
    this.isClosing = true;
    if (!ssh) return;
    for (const stream of [ssh.stdin, ssh.stdout, ssh.stderr]) stream.destroy();
    ssh.unref();
    setTimeout(() => ssh.kill(), EXIT_GRACE_MS).unref();
  }

  private async open(): Promise<{ places: Places; messages: AsyncGenerator<FromAgent> }> {
    const { address, options } = this;
    const patienceMs = 1000 * patienceSeconds();
    let askpass;
    try {
      askpass = await (options.ask && serveAskpass(options.ask));
      // The login and the hashing of the kit each take a while, and need not wait for each other.
      const wire = this.start(askpass?.env);
      const kit = await assembleKit();
      void wire.write(startScript(kit, randomBytes(12).toString('hex'), patienceMs));
      await installKit(wire, kit, address.destination, options.onProgress);
      const messages = wire.messages<FromAgent>(patienceMs);
      const { value: hello } = await messages.next();
      if (hello?.kind !== 'hello') throw new Error('The agent did not answer.');
      return { places: hello.places, messages };
    } catch (error) {
      const failure = await this.whyNotOpened(error);
      // It may be asking for a passphrase, and would not notice a closed input.
      this.ssh?.kill();
      this.close();
      throw new ClscopeError(failure);
    } finally {
      askpass?.close();
    }
  }

  private start(askpass: NodeJS.ProcessEnv | undefined): Wire {
    if (this.isClosing) throw new ClscopeError(STOPPED);
    const { address, options } = this;
    const ssh = (this.ssh = startSsh(address, askpass));
    this.exited = new Promise((resolve) => ssh.once('close', resolve).once('error', resolve));
    ssh.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.said = (this.said + text.replaceAll('\r', '')).slice(-ERROR_TAIL_CHARACTERS);
      // A batch system tells here that the job is waiting in its queue.
      const waiting = /^.*\b(queued|waiting)\b.*$/im.exec(text)?.[0];
      if (address.prefix && waiting && this.listeners.size === 0)
        options.onProgress({ label: `${address.destination}: ${waiting.trim()}` });
    });
    return (this.wire = new Wire(ssh.stdout, ssh.stdin));
  }

  /** Its last words and its exit status may come a moment after the end of its output. */
  private lastWords(): Promise<unknown> {
    return Promise.race([this.exited, delay(EXIT_GRACE_MS, undefined, { ref: false })]);
  }

  private async whyNotOpened(error: unknown): Promise<Failure> {
    if (this.isClosing) return STOPPED;
    if (error instanceof ClscopeError && error.failure.kind !== 'machine') return error.failure;
    await this.lastWords();
    const detail = this.said.trim() || undefined;
    if (error instanceof ClscopeError) return { ...error.failure, detail };
    const { exitCode = null, signalCode = null } = this.ssh ?? {};
    const hasEnded = exitCode !== null || signalCode !== null;
    return hasEnded
      ? explainNoStart(this.address, exitCode, this.said)
      : {
          kind: 'machine',
          message: `clscope could not start on ${this.address.destination}.`,
          detail: [detail, error instanceof Error && error.message].filter(Boolean).join('\n'),
        };
  }

  private async listen(messages: AsyncGenerator<FromAgent>): Promise<Failure> {
    let error: unknown;
    try {
      for await (const message of messages)
        if ('job' in message) await this.listeners.get(message.job)?.(message);
    } catch (thrown) {
      error = thrown;
    }
    if (this.isClosing) return STOPPED;
    if (!error) await this.lastWords();
    else this.ssh?.kill();
    this.close();
    return this.whyCut(error);
  }

  private whyCut(error: unknown): Failure {
    const { destination } = this.address;
    const status = this.ssh?.exitCode ?? 255;
    const message =
      error instanceof SilenceError
        ? `The connection to ${destination} was lost: nothing came for ${patienceSeconds()} s.`
        : error instanceof GarbledError
          ? `The connection to ${destination} was lost: another program there printed into it.`
          : status === 255 || status === 0
            ? `The connection to ${destination} was lost.`
            : `clscope was ended on ${destination} (exit status ${status}).`;
    const hint = 'What had arrived is kept. The next run connects again.';
    return { kind: 'machine', message, hint, detail: this.said.trim() || undefined };
  }
}
