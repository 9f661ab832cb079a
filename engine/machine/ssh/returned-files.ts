import { createReadStream, existsSync } from 'node:fs';
import { appendFile, mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { inputError, toFailure, type Failure } from '#core/base/errors.ts';
import { fileError } from '#system/file-errors.ts';
import { saveOutput } from '#system/outputs.ts';
import { makeScratchFolder } from '#system/scratch.ts';
import type { JobNews } from './messages.ts';
import type { Parcel } from './parcel.ts';

/** A job's outputs as they come back. Each takes its name only once it is whole. */
export class ReturnedFiles {
  readonly saved: string[] = [];
  /** One that cannot be written does not cost the others. */
  readonly failures: Failure[] = [];
  private readonly failed = new Set<string>();
  private scratch: string | undefined;

  constructor(private readonly parcel: Parcel) {}

  async take({ path, bytes, isLast }: Extract<JobNews, { kind: 'piece' }>): Promise<void> {
    const home = this.parcel.homeOf(path);
    if (!home || this.failed.has(path)) return;
    try {
      this.scratch ??= makeScratchFolder('clscope-returned-');
      const part = join(this.scratch, String(this.saved.length + this.failed.size));
      await appendFile(part, bytes);
      if (!isLast) return;
      if (!home.mayReplace) {
        if (existsSync(home.path)) throw inputError(`Cannot write ${home.path}: it exists.`);
        await mkdir(dirname(home.path), { recursive: true });
      }
      await saveOutput(home.path, () => createReadStream(part));
      await rm(part);
      this.saved.push(home.path);
    } catch (error) {
      this.failed.add(path);
      this.failures.push(toFailure(fileError(error, 'write', home.path)));
    }
  }

  async clearUp(): Promise<void> {
    if (this.scratch) await rm(this.scratch, { recursive: true, force: true });
  }
}
