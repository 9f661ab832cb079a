import { createReadStream } from 'node:fs';
import { appendFile, mkdir, readdir, rm, stat, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { runId, type RunSummary } from '#core/protocol/app/run-summary.ts';
import type { JobMessage } from '#core/protocol/app/service.ts';
import { inputError, toFailure, type Failure } from '#core/base/errors.ts';
import { countOf, formatBytes } from '#core/base/units.ts';
import { errorCode, fileError } from '#system/file-errors.ts';
import { writeFileAtomically } from '#system/files.ts';
import { decodeFrames, encodeFrame } from '#system/frames.ts';
import { PARTS, readRunFolder, summaryToText } from './run-folder.ts';

/** One run may take half of the bytes, so that it leaves room for the others. */
const RUN_LIMITS = { runs: 200, bytes: 8 * 2 ** 30 };

function cutOffWarning(trace: number): JobMessage {
  const message = 'Only the beginning of this run could be kept on disk, and the rest is missing.';
  const warnings = [{ code: 'cut-off', message }];
  return { kind: 'capture', trace, event: { kind: 'describe', warnings } };
}

/** A sweep is measured once and serves every later run, so it is old without being unused. */
function isSweep({ source }: RunSummary): boolean {
  return (source.kind === 'file' ? source.holds : source.kind) === 'bandwidth';
}

/**
 * Keeps each run in a folder of its own. A job's messages are written as they pass and replayed
 * later, so a run survives a crash as far as it got, and keeping it costs no conversion.
 */
export class RunStore {
  private readonly runs = new Map<string, RunSummary>();
  private readonly sizes = new Map<string, number>();
  private readonly removed = new Set<string>();
  /** The runs that the disk does not hold whole, each with those of its traces that say so. */
  private readonly incomplete = new Map<string, Set<number>>();
  private work: Promise<unknown>;

  constructor(
    private readonly folder: string,
    /** These cannot be read back whole. With a failure where the user should be told. */
    private readonly onDropped: (ids: string[], failure?: Failure) => void,
    private readonly limits = RUN_LIMITS,
  ) {
    this.work = this.load();
  }

  /** Newest first. It is asked for when a page starts, so none of them can still be running. */
  async list(): Promise<RunSummary[]> {
    await this.settled();
    for (const run of this.runs.values()) {
      if (run.status === 'running') run.status = 'stopped';
      if (run.status === 'loading') run.status = 'done';
    }
    return [...this.runs.values()].sort((a, b) => b.createdAt - a.createdAt);
  }

  keep(run: RunSummary): Promise<void> {
    return this.inTurn(run.id, async () => {
      await writeFileAtomically(await this.prepare(run.id, 'summary'), summaryToText(run));
      this.runs.set(run.id, run);
      this.sizes.set(run.id, await this.measure(run.id));
      if (run.status !== 'running') await this.makeRoom(run.id);
    });
  }

  forget(id: string): Promise<void> {
    return this.inTurn(id, () => this.remove(id));
  }

  tracePath(id: string): Promise<string> {
    return this.prepare(id, 'trace');
  }

  /** Never rejects: a run goes on when it cannot be kept. */
  append(id: string, message: JobMessage): Promise<void> {
    return this.inTurn(id, async () => {
      if (message.kind === 'outcome') return this.write(id, message, Infinity);
      if (!this.incomplete.has(id)) {
        await this.write(id, message, this.limits.bytes / 2).catch((error: unknown) =>
          this.noteIncomplete(id, error),
        );
      }
      const warned = this.incomplete.get(id);
      if (!warned || message.kind !== 'capture' || warned.has(message.trace)) return;
      warned.add(message.trace);
      await this.write(id, cutOffWarning(message.trace), Infinity);
    });
  }

  async *replay(id: string): AsyncGenerator<JobMessage[]> {
    await this.settled();
    const file = createReadStream(join(this.folder, id, PARTS.journal), { highWaterMark: 1 << 20 });
    try {
      for await (const message of decodeFrames(file)) yield [message as JobMessage];
    } catch (error) {
      // A run that ended before its first message has no journal.
      if (errorCode(error) === 'ENOENT') return;
      throw inputError('The rest of this run is damaged on disk.', 'What came before is shown.');
    }
  }

  async settled(): Promise<void> {
    await this.work;
  }

  /** One change at a time. */
  private inTurn(id: string, change: () => Promise<void>): Promise<void> {
    const turn = this.work
      .then(() => (this.removed.has(id) ? undefined : change()))
      .catch((error: unknown) => this.noteIncomplete(id, error));
    this.work = turn;
    return turn;
  }

  private noteIncomplete(id: string, error: unknown): void {
    if (this.incomplete.has(id)) return;
    this.incomplete.set(id, new Set());
    this.onDropped([id], {
      kind: 'input',
      message: `This run will not survive a restart whole. ${toFailure(fileError(error, 'write', this.folder)).message}`,
      hint: 'Save it as a file to keep all of it.',
    });
  }

  private async write(id: string, message: JobMessage, mostBytes: number): Promise<void> {
    const frame = encodeFrame(message);
    const bytes = (this.sizes.get(id) ?? 0) + frame.length;
    if (bytes > mostBytes) throw inputError(`Its first ${formatBytes(mostBytes)} are kept.`);
    const journal = await this.prepare(id, 'journal');
    const before = (await stat(journal).catch(() => null))?.size ?? 0;
    await appendFile(journal, frame).catch(async (error: unknown) => {
      // Half a frame, left by a full disk, would hide those after it.
      await truncate(journal, before).catch(() => undefined);
      throw error;
    });
    this.sizes.set(id, bytes);
  }

  private async load(): Promise<void> {
    const names = await readdir(this.folder).catch(() => []);
    const ids = names.filter((name) => runId.safeParse(name).success);
    let newer = 0;
    await Promise.all(
      ids.map(async (id) => {
        const run = await readRunFolder(join(this.folder, id));
        if (run === 'newer') newer++;
        if (run === 'newer' || run === null) return;
        this.runs.set(id, run);
        this.sizes.set(id, await this.measure(id));
      }),
    );
    if (newer === 0) return;
    this.onDropped([], {
      kind: 'input',
      message: `The list leaves out ${countOf(newer, 'run')} that a newer clscope kept.`,
      hint: 'Nothing was deleted. Update clscope to open them.',
    });
  }

  private async prepare(id: string, part: keyof typeof PARTS): Promise<string> {
    await mkdir(join(this.folder, id), { recursive: true });
    return join(this.folder, id, PARTS[part]);
  }

  private async measure(id: string): Promise<number> {
    const folder = join(this.folder, id);
    const files = await Promise.all(
      (await readdir(folder)).map((name) => stat(join(folder, name)).catch(() => ({ size: 0 }))),
    );
    return files.reduce((sum, { size }) => sum + size, 0);
  }

  private async remove(id: string): Promise<void> {
    this.removed.add(id);
    this.runs.delete(id);
    this.sizes.delete(id);
    await rm(join(this.folder, id), { recursive: true, force: true }).catch(() => undefined);
  }

  /** Runs that are under way neither count nor go. */
  private async makeRoom(spared: string): Promise<void> {
    const sizeOf = ({ id }: RunSummary): number => this.sizes.get(id) ?? 0;
    const dropped: string[] = [];
    for (;;) {
      const ended = [...this.runs.values()].filter(({ status }) => status !== 'running');
      const others = ended.filter(({ id }) => id !== spared);
      const isTooLarge = ended.reduce((sum, run) => sum + sizeOf(run), 0) > this.limits.bytes;
      if (others.length === 0 || (!isTooLarge && ended.length <= this.limits.runs)) break;
      // For space the oldest large run goes: a hundred small ones would free nothing.
      const leastBytes = isTooLarge ? Math.max(...others.map(sizeOf)) / 2 : 0;
      const [oldest] = others
        .filter((run) => sizeOf(run) >= leastBytes)
        .sort((a, b) => Number(isSweep(a)) - Number(isSweep(b)) || a.createdAt - b.createdAt);
      dropped.push(oldest.id);
      await this.remove(oldest.id);
    }
    if (dropped.length > 0) this.onDropped(dropped);
  }
}
