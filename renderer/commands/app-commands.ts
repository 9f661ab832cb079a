import { closeRun } from '../runs/actions.ts';
import { canExport, EXPORTS, exportActiveRun } from '../runs/export-run.ts';
import { chooseAndOpenFiles } from '../runs/open-files.ts';
import { showDialog } from '../state/dialog.ts';
import { activeRun } from '../state/runs.ts';
import type { Command } from './registry.ts';

export const APP_COMMANDS: Command[] = [
  {
    id: 'file.open',
    title: 'Open…',
    section: 'Files',
    menu: 'File',
    keys: ['Mod+O'],
    gestures: ['Drop a file'],
    run: chooseAndOpenFiles,
  },
  ...EXPORTS.map((kind): Command => ({
    id: `file.export-${kind.format}`,
    title: `${kind.title}…`,
    section: 'Files',
    menu: 'File',
    keys: kind.keys,
    enabled: () => canExport(activeRun()),
    run: () => exportActiveRun(kind),
  })),
  {
    id: 'run.record',
    title: 'Record a Program…',
    section: 'Run',
    menu: 'Run',
    keys: ['Mod+Shift+R'],
    run: () => showDialog('record'),
  },
  {
    id: 'run.close',
    title: 'Close Run',
    section: 'Run',
    menu: 'Run',
    keys: ['Mod+W'],
    enabled: () => activeRun() !== null,
    run(): void {
      const run = activeRun();
      if (run) closeRun(run.id);
    },
  },
  { id: 'run.rename', title: 'Rename a run in the list', section: 'Run', keys: ['F2'] },
  {
    id: 'help.keys',
    title: 'Keys',
    section: 'Help',
    menu: 'Help',
    keys: ['?', 'F1'],
    run: () => showDialog('keys'),
  },
];
