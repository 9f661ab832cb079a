import { closeRun } from '../../model/activities/actions.ts';
import { canExport, EXPORTS, exportActiveRun } from '../../model/activities/export-run.ts';
import { chooseAndOpenFiles } from '../../model/activities/open-files.ts';
import { showDialog } from '../../model/app/dialog.ts';
import { activeRun } from '../../model/activities/runs.ts';
import type { Command } from '../../model/base/commands.ts';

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
