/** Answers that are slow to work out, kept in the cache folder under a digest of their question. */
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { cacheFolder } from './installation/electron.js';

/** The editor asks anew at each pause in the typing. */
const MOST_KEPT = 400;

export class KeptAnswer<Answer> {
  private readonly folder: string;
  private readonly path: string;

  constructor(kind: string, question: unknown) {
    const text = JSON.stringify(question, (_, value: unknown) =>
      value instanceof Map ? [...value] : value,
    );
    this.folder = join(cacheFolder(), kind);
    this.path = join(this.folder, createHash('sha256').update(text).digest('hex').slice(0, 32));
  }

  /** Undefined where there is none, or only a part of one. */
  read(): Answer | undefined {
    try {
      return deserialize(readFileSync(this.path)) as Answer;
    } catch {
      return undefined;
    }
  }

  keep(answer: Answer): Answer {
    try {
      mkdirSync(this.folder, { recursive: true });
      writeFileSync(this.path, serialize(answer));
      this.dropOldest();
    } catch {
      // Without a cache, the next job works it out for itself.
    }
    return answer;
  }

  private dropOldest(): void {
    const paths = readdirSync(this.folder).map((name) => join(this.folder, name));
    if (paths.length <= MOST_KEPT) return;
    const dated = paths.map((path) => ({ path, at: statSync(path).mtimeMs }));
    dated.sort((a, b) => b.at - a.at);
    for (const { path } of dated.slice(MOST_KEPT / 2)) rmSync(path, { force: true });
  }
}
