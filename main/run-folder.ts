/** The format of a kept run: a folder with its summary, and either its job's messages or a trace. */
import { readFile, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { runSummary, type RunSummary } from '#core/protocol/app/run-summary.ts';

export const PARTS = { summary: 'run.json', journal: 'journal', trace: 'trace.json' };

/**
 * Covers the journal too. To change either so that an older folder would be misread, raise this,
 * and upgrade the older one as it is read. The first release wrote version 1 without saying so.
 */
const VERSION = 1;
const versioned = z.looseObject({ version: z.int().default(1) });

export function summaryToText(run: RunSummary): string {
  return JSON.stringify({ format: 'clscope-run', version: VERSION, ...run });
}

/** Null where the folder holds no run. One of a later version must be left as it is. */
export async function readRunFolder(folder: string): Promise<RunSummary | 'newer' | null> {
  const stored = await readFile(join(folder, PARTS.summary), 'utf8')
    .then((text) => versioned.parse(JSON.parse(text)))
    .catch(() => null);
  if (stored && stored.version > VERSION) return 'newer';

  const id = basename(folder);
  const path = join(folder, PARTS.trace);
  const [journal, trace] = await Promise.all(
    [join(folder, PARTS.journal), path].map((part) => stat(part).catch(() => null)),
  );
  const run = runSummary.safeParse({ ...stored, id }).data;
  // Its own file is found by the folder, which may have been copied from another home.
  if (run?.source.kind === 'file' && trace) run.source.path = path;
  const contents = journal ?? trace;
  if (run || !contents) return run ?? null;
  return {
    id,
    title: runSummary.shape.title.catch('Recovered run').parse(stored?.title),
    createdAt: contents.mtimeMs,
    source: journal ? { kind: 'record' } : { kind: 'file', path },
    status: journal ? 'stopped' : 'done',
    elapsedNs: null,
    commandCount: 0,
  };
}
