import { EXPORTS, PICTURES } from '../model/activities/export.ts';
import { app } from '../model/app.ts';
import type { Command } from '../model/base/commands.ts';
import { PANELS, VIEWS } from '../model/base/layout.ts';
import { TIMELINE_KEYS } from '../ui/timeline/keys.ts';

function group(
  section: string,
  menu: Command['menu'],
  commands: Omit<Command, 'section' | 'menu'>[],
): Command[] {
  return commands.map((command) => ({ ...command, section, menu }));
}

export function windowCommands(): Command[] {
  const { activities, layout, workbench } = app;
  const inWorkspace = (): boolean => !layout.state.welcome;
  return [
    ...group('New', 'File', [
      {
        id: 'file.new-kernel',
        title: 'New Kernel…',
        keys: ['Mod+N'],
        run: () => workbench.create('kernel'),
      },
      {
        id: 'file.new-workload',
        title: 'New Workload…',
        keys: ['Mod+Shift+N'],
        run: () => workbench.create('workload'),
      },
    ]),
    ...group('Files', 'File', [
      {
        id: 'file.open',
        title: 'Open…',
        keys: ['Mod+O'],
        gestures: ['Drop a file'],
        run: () => app.chooseAndOpenFiles(),
      },
      ...EXPORTS.map((how) => ({
        id: `file.export-${how.format}`,
        title: `${how.title}…`,
        keys: how.keys,
        enabled: () => (app.onScreen?.saved?.kind ?? '') in how.endings,
        run: () => app.export(how),
      })),
      ...PICTURES.map(({ format, title }) => ({ id: `file.export-${format}`, title: `${title}…` })),
    ]),
    ...group('Save', 'File', [
      {
        id: 'file.save-source',
        title: 'Save Source',
        keys: ['Mod+S'],
        enabled: () =>
          workbench.state.path !== null &&
          (workbench.documents.unsavedNames.length > 0 || layout.state.view === 'source'),
        run: () => workbench.save(),
      },
    ]),
    ...group('Run', 'Run', [
      {
        id: 'run.start',
        title: 'Run',
        keys: ['Mod+Enter'],
        enabled: () => workbench.state.path !== null && !activities.isMeasuring,
        run: () => app.measure.run(),
      },
      {
        id: 'run.compare',
        title: 'Compare with Before',
        keys: ['Mod+Shift+Enter'],
        enabled: () => !activities.isMeasuring && app.versions.before !== undefined,
        run: () => app.versions.compareWith(),
      },
      {
        id: 'run.explain',
        title: 'Explain',
        keys: ['Mod+E'],
        enabled: () => workbench.state.path !== null && !activities.isMeasuring,
        run: () => app.explanations.explain(),
      },
      {
        id: 'run.stop',
        title: 'Stop',
        keys: ['Mod+.'],
        enabled: () => activities.canStop,
        run: () => activities.stopAll(),
      },
      {
        id: 'run.record',
        title: 'Record a Program…',
        keys: ['Mod+Shift+R'],
        run: () => layout.showDialog('record'),
      },
      { id: 'run.machine', title: 'Add a Machine…', run: () => app.machines.showDialog() },
      {
        id: 'run.close',
        title: 'Close Run',
        keys: ['Mod+W'],
        enabled: () => app.onScreen !== null,
        run: () => app.onScreen && activities.close(app.onScreen),
      },
    ]),
    { id: 'run.rename', title: 'Rename a run in the list', section: 'Run', keys: ['F2'] },
    ...group('Help', 'Help', [
      { id: 'help.keys', title: 'Keys', keys: ['?', 'F1'], run: () => layout.showDialog('keys') },
    ]),
    ...Object.entries(TIMELINE_KEYS).map(([id, binding]) => ({ id, ...binding })),
    ...group(
      'Views',
      'View',
      VIEWS.map(({ id, title }, index) => ({
        id: `view.${id}`,
        title,
        keys: [`Mod+${index + 1}`],
        run: () => layout.showView(id),
      })),
    ),
    ...group(
      'Panels',
      'View',
      PANELS.map(({ id, title }, index) => ({
        id: `panel.${id}`,
        title,
        keys: [`Alt+${index + 1}`],
        enabled: inWorkspace,
        run: () => layout.showPanel(id),
      })),
    ),
    ...group('Window', 'View', [
      {
        id: 'layout.welcome',
        title: 'Samples and Recent Files',
        keys: ['Mod+Shift+H'],
        run: () => layout.showWelcome(),
      },
      {
        id: 'layout.sidebar',
        title: 'Show or Hide the Sidebar',
        keys: ['Mod+B'],
        enabled: inWorkspace,
        run: () => layout.resize({ sidebarOpen: !layout.state.sidebarOpen }),
      },
      {
        id: 'layout.panel',
        title: 'Show or Hide the Panel',
        keys: ['Mod+J'],
        enabled: inWorkspace,
        run: () => layout.setPanelOpen(!layout.isPanelOpen),
      },
    ]),
  ];
}
