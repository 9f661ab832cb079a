import { commandTracks } from '#core/trace/lanes.ts';
import {
  firstStartingFrom,
  neighbourOnTrack,
  rowsListing,
  type Step,
} from '#core/timeline/neighbours.ts';
import { trackOf } from '#core/trace/tracks.ts';
import { listAt, NONE, type CommandRow } from '#core/trace/model.ts';
import { rangeOfSelection } from '../../ui/timeline/scene/selection.ts';
import { fitRange } from '../../ui/timeline/scene/viewport.ts';
import type { KeyActions } from '../../ui/timeline/keys.ts';
import { layOut } from '../../ui/timeline/tracks/layout.ts';
import { app } from '../../model/app.ts';
import type { Run } from '../../model/activities/run.ts';

function goTo(row: CommandRow | undefined): void {
  if (row === undefined || row === NONE) return;
  app.run?.selectInView({ kind: 'command', row });
  app.layout.preferPanel('selection');
}

/** Along the selection's track; with nothing selected, to the first command in sight. */
function stepAlongTrack(run: Run, step: Step): void {
  const { trace, index } = run.state;
  if (!trace || !index) return;
  const { commands, hostCalls } = trace;
  const { selection } = run.state;
  if (selection?.kind === 'call') {
    const call = neighbourOnTrack(
      index.calls,
      hostCalls,
      hostCalls.thread[selection.call],
      selection.call,
      step,
    );
    if (call !== NONE) run.selectInView({ kind: 'call', call });
  } else if (selection?.kind !== 'command') {
    const range = selection
      ? rangeOfSelection(trace, index, selection)
      : run.viewport.getState().range;
    const row = firstStartingFrom(index.commands, commands, range.start);
    goTo(row === NONE ? index.timeless.commands.at(0) : row);
  } else if (Number.isNaN(commands.start[selection.row])) {
    const { row } = selection;
    const { queue } = commands;
    goTo(
      step > 0
        ? queue.indexOf(queue[row], row + 1)
        : queue.subarray(0, row).lastIndexOf(queue[row]),
    );
  } else {
    const track = trackOf(commandTracks(trace), selection.row);
    goTo(neighbourOnTrack(index.commands, commands, track, selection.row, step));
  }
}

/** To what is nearest in time on the next track that holds anything. */
function stepAcrossTracks(run: Run, step: Step): void {
  const { trace, index } = run.state;
  const { selection } = run.state;
  if (!trace || !index) return;
  if (selection?.kind !== 'command' && selection?.kind !== 'call') return stepAlongTrack(run, step);
  const {
    tracks,
    threadTracks,
    commandTracks: queues,
  } = layOut(trace, index, { compact: true, folded: new Set() });
  const from =
    selection.kind === 'call'
      ? threadTracks[trace.hostCalls.thread[selection.call]]
      : queues[trackOf(commandTracks(trace), selection.row)];
  const { start } = rangeOfSelection(trace, index, selection);
  for (let at = tracks.indexOf(from) + step; at in tracks; at += step) {
    const nearest = tracks[at].nearestTo?.(start);
    if (!nearest) continue;
    run.selectInView(nearest);
    return app.layout.preferPanel('selection');
  }
}

function selectVisible(run: Run): void {
  const { range, extent } = run.viewport.getState();
  const start = Math.max(extent.start, Math.floor(range.start));
  run.select({
    kind: 'range',
    range: { start, end: Math.max(start + 1, Math.min(extent.end, Math.ceil(range.end))) },
  });
  app.layout.preferPanel('selection');
}

/** Back to the awaited command that ended last, or on to the waiting one that started first. */
function followDependency({ state: { trace, selection } }: Run, step: Step): void {
  if (!trace || !selection) return;
  if (selection.kind === 'call' && step > 0) return goTo(trace.hostCalls.command[selection.call]);
  if (selection.kind !== 'command') return;
  const { waitsFor, start, end } = trace.commands;
  const rows =
    step < 0 ? [...listAt(waitsFor, selection.row)] : rowsListing(waitsFor, selection.row);
  goTo(rows.sort((a, b) => (step < 0 ? end[b] - end[a] : start[a] - start[b]) || 0).at(0));
}

function fitSelection(run: Run): void {
  const { trace, index, selection } = run.state;
  if (trace && index && selection)
    fitRange(run.viewport, rangeOfSelection(trace, index, selection));
}

function onActiveRun(action: (run: Run) => void): () => void {
  return () => {
    const { run } = app;
    if (run) action(run);
  };
}

export function toggleOption(option: 'stages' | 'arrows' | 'criticalPath' | 'byName'): void {
  app.views.timeline.change({ [option]: !app.views.timeline.state[option] });
}

export const NAVIGATION: KeyActions = {
  'timeline.select-visible': onActiveRun(selectVisible),
  'timeline.previous': onActiveRun((run) => stepAlongTrack(run, -1)),
  'timeline.next': onActiveRun((run) => stepAlongTrack(run, 1)),
  'timeline.track-above': onActiveRun((run) => stepAcrossTracks(run, -1)),
  'timeline.track-below': onActiveRun((run) => stepAcrossTracks(run, 1)),
  'timeline.fold': onActiveRun((run) => run.foldAll()),
  'timeline.stages': () => toggleOption('stages'),
  'timeline.color-by-name': () => toggleOption('byName'),
  'timeline.critical-path': () => toggleOption('criticalPath'),
};

export const WITH_A_SELECTION: KeyActions = {
  'time.fit': onActiveRun(fitSelection),
  'timeline.dependency': onActiveRun((run) => followDependency(run, -1)),
  'timeline.dependent': onActiveRun((run) => followDependency(run, 1)),
  'timeline.deselect': () => app.run?.select(null),
};
