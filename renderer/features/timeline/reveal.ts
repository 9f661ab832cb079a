import type { CommandRow } from '#core/trace/model.ts';
import { showPanel, showView, useLayout } from '../../model/base/layout.ts';
import { selectInView, type Selection } from '../../ui/timeline/scene/selection.ts';
import { useTimelineOptions } from './options.ts';

/** Selects within the active run, and shows the selection on the timeline. */
export function reveal(selection: Selection): void {
  // Several commands are shown by lighting them, which another highlight would override.
  if (selection.kind === 'commands')
    useTimelineOptions.setState({ query: '', criticalPath: false });
  selectInView(selection);
  showView('timeline');
}

/** `title` says what several commands have in common. */
export function selectionOfRows(rows: readonly CommandRow[], title: string): Selection {
  return rows.length === 1
    ? { kind: 'command', row: rows[0] }
    : { kind: 'commands', rows: [...rows], title };
}

/** Shows commands on the timeline, with their details. */
export function revealCommands(rows: readonly CommandRow[], title = 'Commands'): void {
  if (rows.length === 0) return;
  reveal(selectionOfRows(rows, title));
  showPanel('selection');
}

/** Turns to the selection's details, but leaves a hidden panel hidden. */
export function preferSelectionPanel(): void {
  useLayout.setState({ panel: 'selection' });
}
