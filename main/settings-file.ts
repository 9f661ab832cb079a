import { copyFileSync, readFileSync, renameSync } from 'node:fs';
import { basename } from 'node:path';
import * as z from 'zod/mini';
import { toFailure, type Failure } from '#core/base/errors.ts';
import { errorCode } from '#system/file-errors.ts';
import { writeFileAtomically } from '#system/files.ts';

const paths = z.catch(z.array(z.string()), []);

/** A field that does not fit falls back alone, and those of a newer version are kept. */
const schema = z.looseObject({
  window: z.catch(
    z.nullable(
      z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int(), maximized: z.boolean() }),
    ),
    null,
  ),
  theme: z.catch(z.enum(['system', 'light', 'dark']), 'system'),
  recentFiles: paths,
  chosenFiles: paths,
  machines: z.catch(z.array(z.unknown()), []),
  page: z.catch(z.record(z.string(), z.unknown()), {}),
});
export type Settings = z.infer<typeof schema>;

const GATHER_MS = 250;

function readSettings(path: string): Settings {
  return schema.parse(JSON.parse(readFileSync(path, 'utf8').trim()));
}

function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export class SettingsFile {
  /** Set if the file was there and could not be used. */
  loadFailure: Failure | null = null;
  onSaveFailure: (failure: Failure) => void = () => undefined;
  values: Readonly<Settings>;
  private timer: NodeJS.Timeout | null = null;
  private saving = Promise.resolve();
  private failing = false;

  constructor(private readonly path: string) {
    this.values = this.load();
  }

  change(change: Partial<Settings>): void {
    this.values = { ...this.values, ...change };
    this.timer ??= setTimeout(() => void this.flush(), GATHER_MS);
  }

  flush(): Promise<void> {
    if (this.timer) {
      clearTimeout(this.timer);
      this.timer = null;
      this.saving = this.saving.then(() => this.save());
    }
    return this.saving;
  }

  private async save(): Promise<void> {
    try {
      await writeFileAtomically(this.path, `${JSON.stringify(this.values, null, 2)}\n`);
      this.failing = false;
    } catch (error) {
      const { message, hint } = toFailure(error);
      if (!this.failing) {
        this.onSaveFailure({ kind: 'input', message: `Settings were not saved. ${message}`, hint });
      }
      this.failing = true;
    }
  }

  private load(): Settings {
    const backup = `${this.path}.backup`;
    try {
      const settings = readSettings(this.path);
      attempt(() => copyFileSync(this.path, backup));
      return settings;
    } catch (error) {
      if (errorCode(error) === 'ENOENT') return schema.parse({});
    }
    const damaged = `${this.path}.damaged-${Date.now()}`;
    attempt(() => renameSync(this.path, damaged));
    const earlier = attempt(() => readSettings(backup));
    if (earlier) attempt(() => copyFileSync(backup, this.path));
    this.loadFailure = {
      kind: 'input',
      message: `The settings file was damaged, so ${earlier ? 'the settings of an earlier start' : 'the defaults'} are in use.`,
      hint: `It is kept beside ${this.path} as ${basename(damaged)}.`,
    };
    return earlier ?? schema.parse({});
  }
}
