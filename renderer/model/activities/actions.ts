import type { RunSummary } from '#core/protocol/app/run-summary.ts';
import { ClscopeError } from '#core/base/errors.ts';
import type { JobRequest } from '#core/protocol/jobs/index.ts';
import { whileBusy } from '../../platform/busy.ts';
import { api } from '../../platform/api.ts';
import { release } from '../../platform/memory.ts';
import { dismissNotice, notify, reportError } from '../base/notices.ts';
import { findRun, isBusy, NO_CONTENTS, updateRun, useRuns, type Run } from './runs.ts';
import type { AnalysedTrace } from '../../platform/worker/analysed-trace.ts';
import { startCapture, startTask } from '../../platform/worker/client.ts';
import { fillings, fillRun } from './filling.ts';
import { keepRun, noteUse, onlyInMemory } from './keeping.ts';

const UNDO_MS = 4000;

/** Puts an empty run at the top of the list, and makes it the active one. */
export function createRun(
  title: string,
  source: RunSummary['source'],
  status: Run['status'],
  id: string = crypto.randomUUID(),
): Run {
  const run: Run = {
    ...NO_CONTENTS,
    id,
    title,
    source,
    status,
    createdAt: Date.now(),
    elapsedNs: null,
    commandCount: 0,
    progress: null,
    loaded: false,
  };
  useRuns.setState(({ runs }) => ({ runs: [run, ...runs], activeId: id }));
  return run;
}

/** Settles when the run has ended, however it ends; with null if it was closed meanwhile. */
export function startRun(request: JobRequest<'run'>, title: string): Promise<Run | null> {
  const run = createRun(title, { kind: 'run', request }, 'running');
  void keepRun(run.id);
  return fillRun(run, 'running', (listener) => startCapture('run', request, listener, run.id));
}

/** Stops all that is running or being read, and keeps what has arrived. */
export function stopRuns(): void {
  const { runs, measurements } = useRuns.getState();
  for (const job of measurements) job.stop();
  for (const run of runs) stopRun(run.id);
}

/** Stops a run, or the reading of one. */
export function stopRun(id: string): void {
  fillings.get(id)?.stop();
}

/** Gives the run with its contents, which are read from disk if need be. */
export function loadRun(id: string): Promise<Run | null> {
  const run = findRun(id);
  const filling = fillings.get(id);
  noteUse(id);
  if (filling) return filling.done;
  if (!run || run.loaded) return Promise.resolve(run);
  const { source } = run;
  return fillRun(run, 'loading', (listener) =>
    source.kind === 'file'
      ? startTask('read', [source.path], listener)
      : startTask('capture', [{ id }], listener),
  );
}

export function activateRun(id: string): void {
  useRuns.setState({ activeId: id });
  void loadRun(id);
}

/** Lists a trace that was made elsewhere, such as one ordering of a comparison. */
export async function addRun(title: string, analysed: AnalysedTrace): Promise<void> {
  const id = crypto.randomUUID();
  const path = await whileBusy(api.pathForRun({ id }));
  createRun(title, { kind: 'file', path }, 'done', id);
  const elapsedNs = analysed.analysis?.elapsedNs ?? null;
  updateRun(id, {
    ...analysed,
    elapsedNs,
    commandCount: analysed.trace.commands.count,
    loaded: true,
  });
  onlyInMemory.add(id);
  noteUse(id);
  const written = await startTask('write', [analysed.trace, 'json', path]).outcome;
  if (!written.ok) throw new ClscopeError(written.failure);
  onlyInMemory.delete(id);
  await keepRun(id);
}

export function renameRun(id: string, title: string): void {
  updateRun(id, { title });
  void whileBusy(keepRun(id));
}

function takeOffList(run: Run): void {
  const { runs, activeId } = useRuns.getState();
  const rest = runs.filter(({ id }) => id !== run.id);
  const next = rest.at(Math.min(runs.indexOf(run), rest.length - 1));
  stopRun(run.id);
  useRuns.setState({ runs: rest, activeId: activeId === run.id ? null : activeId });
  if (activeId === run.id && next) activateRun(next.id);
  release(run.trace);
}

/** Removes the run from the list and from the disk. A file that it was read from stays. */
export function discardRun(id: string): void {
  const run = findRun(id);
  if (run) takeOffList(run);
  onlyInMemory.delete(id);
  api.forgetRun({ id }).catch(reportError);
}

/** As `discardRun`, with a moment in which to take it back. */
export function closeRun(id: string): void {
  const run = findRun(id);
  if (!run || isBusy(run) || onlyInMemory.has(id)) return discardRun(id);
  takeOffList(run);
  offerUndo({ ...run, ...NO_CONTENTS, loaded: false });
}

function offerUndo(run: Run): void {
  const discard = (): void => {
    window.removeEventListener('pagehide', discard);
    dismissNotice(notice);
    if (!findRun(run.id)) discardRun(run.id);
  };
  const timer = setTimeout(discard, UNDO_MS);
  const undo = (): void => {
    clearTimeout(timer);
    window.removeEventListener('pagehide', discard);
    useRuns.setState(({ runs }) => ({
      runs: [...runs, run].sort((a, b) => b.createdAt - a.createdAt),
    }));
    activateRun(run.id);
  };
  const notice = notify({
    tone: 'success',
    message: `Closed ${run.title}.`,
    action: { label: 'Undo', run: undo },
  });
  window.addEventListener('pagehide', discard);
}
