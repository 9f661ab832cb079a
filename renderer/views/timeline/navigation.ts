import { commandTracks } from '#core/timeline/lanes.ts';
import {
  firstStartingFrom,
  neighbourOnTrack,
  rowsListing,
  type Step,
} from '#core/timeline/neighbours.ts';
import { trackOf } from '#core/timeline/tracks.ts';
import { listAt, NONE, type CommandRow } from '#core/trace/model.ts';
import type { Command } from '../../commands/registry.ts';
import { activeRun, type Run } from '../../state/runs.ts';
import { currentSelection, rangeOfSelection, select, selectInView } from '../../state/selection.ts';
import { fitRange, viewportOf } from '../../state/viewport.ts';
import { useTimelineOptions } from './options.ts';
import { preferSelectionPanel } from './reveal.ts';

function goTo(row: CommandRow | undefined): void {
  if (row === undefined || row === NONE) return;
  selectInView({ kind: 'command', row });
  preferSelectionPanel();
}

/** Along the selection's track; with nothing selected, to the first command in sight. */
function stepAlongTrack({ id, trace, index }: Run, step: Step): void {
  if (!trace || !index) return;
  const { commands, hostCalls } = trace;
  const selection = currentSelection();
  if (selection?.kind === 'call') {
    const call = neighbourOnTrack(
      index.calls,
      hostCalls,
      hostCalls.thread[selection.call],
      selection.call,
      step,
    );
    if (call !== NONE) selectInView({ kind: 'call', call });
  } else if (selection?.kind !== 'command') {
    const range = selection
      ? rangeOfSelection(trace, index, selection)
      : viewportOf(id).getState().range;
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

/** Back to the awaited command that ended last, or on to the waiting one that started first. */
function followDependency({ trace }: Run, step: Step): void {
  const selection = currentSelection();
  if (!trace || !selection) return;
  if (selection.kind === 'call' && step > 0) return goTo(trace.hostCalls.command[selection.call]);
  if (selection.kind !== 'command') return;
  const { waitsFor, start, end } = trace.commands;
  const rows =
    step < 0 ? [...listAt(waitsFor, selection.row)] : rowsListing(waitsFor, selection.row);
  goTo(rows.sort((a, b) => (step < 0 ? end[b] - end[a] : start[a] - start[b]) || 0).at(0));
}

function fitSelection({ id, trace, index }: Run): void {
  const selection = currentSelection();
  if (trace && index && selection)
    fitRange(viewportOf(id), rangeOfSelection(trace, index, selection));
}

function onActiveRun(action: (run: Run) => void): () => void {
  return () => {
    const run = activeRun();
    if (run) action(run);
  };
}

export function toggleOption(option: 'stages' | 'arrows' | 'criticalPath'): void {
  useTimelineOptions.setState((options) => ({ [option]: !options[option] }));
}

const hasSelection = (): boolean => currentSelection() !== null;

const commands: Omit<Command, 'section'>[] = [
  { id: 'timeline.range', title: 'Select a range, with its totals', gestures: ['Drag'] },
  {
    id: 'timeline.fit',
    title: 'Fit the selection',
    menu: 'View',
    keys: ['F'],
    gestures: ['Double-click'],
    enabled: hasSelection,
    run: onActiveRun(fitSelection),
  },
  {
    id: 'timeline.previous',
    title: 'Previous command',
    keys: [','],
    run: onActiveRun((run) => stepAlongTrack(run, -1)),
  },
  {
    id: 'timeline.next',
    title: 'Next command',
    keys: ['.'],
    run: onActiveRun((run) => stepAlongTrack(run, 1)),
  },
  {
    id: 'timeline.dependency',
    title: 'To the command that it waited for',
    keys: ['['],
    run: onActiveRun((run) => followDependency(run, -1)),
  },
  {
    id: 'timeline.dependent',
    title: 'To a command that waited for it',
    keys: [']'],
    run: onActiveRun((run) => followDependency(run, 1)),
  },
  {
    id: 'timeline.deselect',
    title: 'Clear the selection',
    keys: ['Escape'],
    enabled: hasSelection,
    run: () => select(null),
  },
  {
    id: 'timeline.stages',
    title: 'Show each command’s stages',
    menu: 'View',
    keys: ['Q'],
    run: () => toggleOption('stages'),
  },
  {
    id: 'timeline.critical-path',
    title: 'Show the critical path',
    menu: 'View',
    keys: ['C'],
    run: () => toggleOption('criticalPath'),
  },
];

export const TIMELINE_COMMANDS: Command[] = commands.map((command) => ({
  ...command,
  section: 'Timeline',
}));
