/** Which runs are on disk, and which of those stay in memory as well. */
import { api } from '../../platform/api.ts';
import { release } from '../../platform/memory.ts';
import { reportError } from '../base/notices.ts';
import { findRun, isBusy, NO_CONTENTS, summaryOf, updateRun, useRuns } from './runs.ts';

const MOST_LOADED_RUNS = 8;
const MOST_LOADED_COMMANDS = 4_000_000;

/** These cannot be read again, so they are never unloaded. */
export const onlyInMemory = new Set<string>();
/** Least recently used first. */
const used = new Set<string>();

export async function keepRun(id: string): Promise<void> {
  const run = findRun(id);
  if (run) await api.keepRun(summaryOf(run)).catch(reportError);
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
