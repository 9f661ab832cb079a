import type { CommandRow } from '#core/trace/model.ts';
import type { Selection } from '../../ui/timeline/scene/selection.ts';
import { app } from '../../model/app.ts';

/** Selects within the active run, and shows the selection on the timeline. */
export function reveal(selection: Selection): void {
  // Several commands are shown by lighting them, which another highlight would override.
  if (selection.kind === 'commands') app.views.timeline.change({ query: '', criticalPath: false });
  app.run?.selectInView(selection);
  app.layout.showView('timeline');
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
  app.layout.showPanel('selection');
}
