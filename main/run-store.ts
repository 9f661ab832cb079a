import { createReadStream } from 'node:fs';
import { appendFile, mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { runId, runSummary, type RunSummary } from '#core/protocol/app/run-summary.ts';
import type { JobMessage } from '#core/protocol/app/service.ts';
import { inputError, toFailure, type Failure } from '#core/base/errors.ts';
import { formatBytes } from '#core/base/units.ts';
import { errorCode, fileError } from '#system/file-errors.ts';
import { writeFileAtomically } from '#system/files.ts';
import { decodeFrames, encodeFrame } from '#system/frames.ts';

const RUN_LIMITS = { runs: 200, bytes: 4 * 2 ** 30 };

const PARTS = { summary: 'run.json', journal: 'journal', trace: 'trace.json' };

/**
 * Keeps each run in a folder of its own. A job's messages are written as they pass and replayed
 * later, so a run survives a crash as far as it got, and keeping it costs no conversion.
 */
export class RunStore {
  private readonly runs = new Map<string, RunSummary>();
  private readonly sizes = new Map<string, number>();
  private readonly removed = new Set<string>();
  private work: Promise<unknown>;

  constructor(
    private readonly folder: string,
    /** With a failure where the user should be told. */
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
    return this.newestFirst();
  }

  keep(run: RunSummary): Promise<void> {
    return this.inTurn(run.id, async () => {
      await writeFileAtomically(await this.prepare(run.id, 'summary'), JSON.stringify(run));
      this.runs.set(run.id, run);
      this.sizes.set(run.id, await this.measure(run.id));
      await this.dropOldest();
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
      const frame = encodeFrame(message);
      const bytes = (this.sizes.get(id) ?? 0) + frame.length;
      if (bytes > this.limits.bytes) {
        throw inputError(`It is larger than ${formatBytes(this.limits.bytes)}.`);
      }
      await appendFile(await this.prepare(id, 'journal'), frame);
      this.sizes.set(id, bytes);
      await this.dropOldest();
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

  /** One change at a time. A run that fails to be written is given up whole, and said so once. */
  private inTurn(id: string, change: () => Promise<void>): Promise<void> {
    const turn = this.work.then(async () => {
      try {
        if (!this.removed.has(id)) await change();
      } catch (error) {
        await this.remove(id);
        this.onDropped([id], {
          kind: 'input',
          message: `This run will not survive a restart. ${toFailure(fileError(error, 'write', this.folder)).message}`,
          hint: 'Save it as a file to keep it.',
        });
      }
    });
    this.work = turn;
    return turn;
  }

  private async load(): Promise<void> {
    const names = await readdir(this.folder).catch(() => []);
    const ids = names.filter((name) => runId.safeParse(name).success);
    await Promise.all(
      ids.map(async (id) => {
        const run = await readFile(join(this.folder, id, PARTS.summary), 'utf8')
          .then((text) => runSummary.parse(JSON.parse(text)))
          .catch(() => this.recover(id));
        if (!run) return this.remove(id);
        this.runs.set(id, { ...run, id });
        this.sizes.set(id, await this.measure(id));
      }),
    );
  }

  /** A journal is worth keeping even where its summary was damaged. */
  private async recover(id: string): Promise<RunSummary | null> {
    const journal = await stat(join(this.folder, id, PARTS.journal)).catch(() => null);
    return (
      journal && {
        id,
        title: 'Recovered run',
        createdAt: journal.mtimeMs,
        source: { kind: 'record' },
        status: 'stopped',
        elapsedNs: null,
        commandCount: 0,
      }
    );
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

  private newestFirst(): RunSummary[] {
    return [...this.runs.values()].sort((a, b) => b.createdAt - a.createdAt);
  }

  private async dropOldest(): Promise<void> {
    let bytes = 0;
    const dropped = this.newestFirst().filter(({ id, status }, place) => {
      bytes += this.sizes.get(id) ?? 0;
      return status !== 'running' && (place >= this.limits.runs || bytes > this.limits.bytes);
    });
    for (const { id } of dropped) await this.remove(id);
    if (dropped.length > 0) this.onDropped(dropped.map(({ id }) => id));
  }
}
