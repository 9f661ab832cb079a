/** Reads what native/shared/recorder/spool.cc writes: for each process, a numbered series of files. */
import { open, readdir, rm, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import type { Batches } from '#core/capture/recorder/batches.ts';
import { ProcessDecoder } from '#core/capture/recorder/process-decoder.ts';
import { checkLimit, TRACE_LIMITS } from '#core/trace/limits.ts';
import { errorCode } from '#system/file-errors.ts';

const SEGMENT_NAME = /^((\d+)-\d+)\.(?:(\d+)|next)$/;
const HEADER_BYTES = 8;
const QUIET_MS = 1000;

interface Series {
  pid: number;
  decoder: ProcessDecoder;
  segment: number;
  offset: number;
  heardAt: number;
  /** -1 while the first segment is being made, and for ever if that failed. */
  newest: number;
  isLost?: boolean;
}

/**
 * Null while the writer is changing it: a reading could then be torn. A busy writer soon moves on
 * to another segment, and leaves this one still.
 */
async function readHeader(file: FileHandle): Promise<{ used: number; error: number } | null> {
  const read = async (): Promise<Buffer> =>
    (await file.read(Buffer.alloc(HEADER_BYTES), 0, HEADER_BYTES, 0)).buffer;
  const header = await read();
  if (!header.equals(await read())) return null;
  return { used: header.readUInt32LE(0), error: header.readInt32LE(4) };
}

function stopReason(errno: number): string {
  const [code, description] = getSystemErrorMap().get(-errno) ?? ['', `error ${errno}`];
  if (code === 'ETIMEDOUT') return 'clscope did not read its records in time';
  return code === 'ENOSPC'
    ? 'the disk is full'
    : `its records could not be written (${description})`;
}

function whyUnreadable(error: unknown): string {
  const code = errorCode(error);
  if (!code) throw error;
  return code === 'ENOENT' ? 'its records were deleted' : `its records could not be read (${code})`;
}

export class SpoolReader {
  private readonly folder: string;
  private readonly batches: Batches;
  private readonly deliver: () => Promise<void>;
  private readonly series = new Map<string, Series>();

  /** `deliver` is awaited whenever `batches` has grown by a segment at most. */
  constructor(folder: string, batches: Batches, deliver: () => Promise<void>) {
    this.folder = folder;
    this.batches = batches;
    this.deliver = deliver;
  }

  get processes(): { pid: number; decoder: ProcessDecoder }[] {
    return [...this.series.values()];
  }

  /** Reads what is new, except for each process's latest `leave` segments. Throws at a trace's limit. */
  async read(leave = 0): Promise<void> {
    await this.list();
    for (const [name, series] of this.series) {
      for (; series.segment <= series.newest - leave; series.segment++) {
        const path = join(this.folder, `${name}.${series.segment}`);
        try {
          if (!series.isLost) await this.readSegment(path, series);
        } catch (error) {
          this.warnStopped(series.pid, whyUnreadable(error));
          series.isLost = true;
        }
        await this.deliver();
        checkLimit(this.batches.counts.commands, TRACE_LIMITS.commands, 'commands');
        if (series.segment === series.newest) break;
        await rm(path, { force: true });
        series.offset = HEADER_BYTES;
      }
    }
  }

  /** Delivers what the decoders were holding back. `ends` has what is known of processes' ends. */
  async finish(ends: Map<number | undefined, number>): Promise<void> {
    for (const { decoder, newest, pid } of this.series.values()) {
      decoder.end(ends.get(pid));
      if (newest < 0) this.warnStopped(pid, 'there was no room for its records');
    }
    await this.deliver();
  }

  private async list(): Promise<void> {
    for (const file of await readdir(this.folder)) {
      const [, name, pid, segment] = SEGMENT_NAME.exec(file) ?? [];
      if (!name) continue;
      const series = this.series.get(name) ?? {
        pid: Number(pid),
        decoder: new ProcessDecoder(this.batches),
        segment: 0,
        offset: HEADER_BYTES,
        heardAt: 0,
        newest: -1,
      };
      series.newest = Math.max(series.newest, Number(segment ?? -1));
      this.series.set(name, series);
    }
  }

  private async readSegment(path: string, series: Series): Promise<void> {
    const file = await open(path);
    try {
      let header = await readHeader(file);
      while (!header) header = await readHeader(file);
      const { used, error } = header;
      if (used > (await file.stat()).size) return series.decoder.giveUp();
      if (used > series.offset) {
        const records = Buffer.allocUnsafe(used - series.offset);
        const { bytesRead } = await file.read(records, 0, records.length, series.offset);
        series.decoder.read(records.subarray(0, bytesRead));
        series.offset = used;
        series.heardAt = performance.now();
      } else if (performance.now() - series.heardAt > QUIET_MS) {
        series.decoder.noteQuiet();
      }
      if (error !== 0) this.warnStopped(series.pid, stopReason(error));
    } finally {
      await file.close();
    }
  }

  private warnStopped(pid: number, reason: string): void {
    this.batches.warn({
      code: 'recording-stopped',
      message: `The recording of process ${pid} stopped early, because ${reason}. The program ran on. Records go to the temporary folder, which TMPDIR chooses.`,
    });
  }
}
