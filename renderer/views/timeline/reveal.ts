import type { CommandRow } from '#core/trace/model.ts';
import { showPanel, showView } from '../../state/layout.ts';
import { selectInView, type Selection } from '../../state/selection.ts';

/** Selects within the active run, and shows the selection on the timeline. */
export function reveal(selection: Selection): void {
  selectInView(selection);
  showView('timeline');
}

/** The same for commands, with their details. `title` says what several have in common. */
export function revealCommands(rows: readonly CommandRow[], title = 'Commands'): void {
  if (rows.length === 0) return;
  reveal(rows.length === 1 ? { kind: 'command', row: rows[0] } : { kind: 'commands', rows: [...rows], title });
  showPanel('selection');
}
