/** Which runs are on disk, and which of those stay in memory as well. */
import { api } from '../platform/api.ts';
import { release } from '../platform/memory.ts';
import { reportError } from '../state/notices.ts';
import { findRun, NO_CONTENTS, updateRun, useRuns, type Run } from '../state/runs.ts';

const MOST_LOADED_RUNS = 8;
const MOST_LOADED_COMMANDS = 4_000_000;

/** These cannot be read again, so they are never unloaded. */
export const onlyInMemory = new Set<string>();
/** Least recently used first. */
const used = new Set<string>();

export function isBusy({ status }: Pick<Run, 'status'>): boolean {
  return status === 'running' || status === 'loading';
}

export async function keepRun(id: string): Promise<void> {
  const run = findRun(id);
  if (!run) return;
  const { title, createdAt, source, status, elapsedNs, commandCount } = run;
  await api
    .keepRun({ id, title, createdAt, source, status, elapsedNs, commandCount })
    .catch(reportError);
}

/** Marks the run as just used, and unloads those that have been unused longest. */
export function noteUse(id: string): void {
  used.delete(id);
  used.add(id);
  let runs = 0;
  let commands = 0;
  for (const other of [...used].reverse()) {
    const run = findRun(other);
    if (!run) used.delete(other);
    if (!run?.loaded) continue;
    runs++;
    commands += run.commandCount;
    const isNeeded = other === id || other === useRuns.getState().activeId || isBusy(run);
    if (isNeeded || onlyInMemory.has(other)) continue;
    if (runs > MOST_LOADED_RUNS || commands > MOST_LOADED_COMMANDS) {
      updateRun(other, { ...NO_CONTENTS, loaded: false });
      release(run.trace);
    }
  }
}

export function noteDroppedRuns(ids: string[]): void {
  ids.forEach((id) => onlyInMemory.add(id));
  useRuns.setState(({ runs }) => ({
    runs: runs.filter((run) => !ids.includes(run.id) || run.loaded || isBusy(run)),
  }));
}
