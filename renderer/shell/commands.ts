import type { Command } from '../model/base/commands.ts';
import { PANELS } from './panels.ts';
import { stopRuns } from '../model/activities/actions.ts';
import {
  changeLayout,
  isPanelOpen,
  setPanelOpen,
  showPanel,
  showView,
  showWelcome,
  useLayout,
} from '../model/base/layout.ts';
import { canStop, isRunning } from '../model/activities/runs.ts';
import { runTarget, useWorkbench } from '../model/workbench/workbench.ts';
import { VIEWS } from './views.ts';

const inWorkspace = (): boolean => !useLayout.getState().welcome;

export const WINDOW_COMMANDS: Command[] = [
  {
    id: 'run.start',
    title: 'Run',
    section: 'Run',
    menu: 'Run',
    keys: ['Mod+Enter'],
    enabled: () => useWorkbench.getState().path !== null && !isRunning(),
    run: runTarget,
  },
  {
    id: 'run.stop',
    title: 'Stop',
    section: 'Run',
    menu: 'Run',
    keys: ['Mod+.'],
    enabled: canStop,
    run: stopRuns,
  },
  ...VIEWS.map(({ id, title }, index): Command => ({
    id: `view.${id}`,
    title,
    section: 'Views',
    menu: 'View',
    keys: [`Mod+${index + 1}`],
    run: () => showView(id),
  })),
  ...PANELS.map(({ id, title }, index): Command => ({
    id: `panel.${id}`,
    title,
    section: 'Panels',
    menu: 'View',
    keys: [`Alt+${index + 1}`],
    enabled: inWorkspace,
    run: () => showPanel(id),
  })),
  {
    id: 'layout.welcome',
    title: 'Samples and Recent Files',
    section: 'Window',
    menu: 'View',
    keys: ['Mod+Shift+H'],
    run: showWelcome,
  },
  {
    id: 'layout.sidebar',
    title: 'Show or Hide the Sidebar',
    section: 'Window',
    menu: 'View',
    keys: ['Mod+B'],
    enabled: inWorkspace,
    run: () => changeLayout({ sidebarOpen: !useLayout.getState().sidebarOpen }),
  },
  {
    id: 'layout.panel',
    title: 'Show or Hide the Panel',
    section: 'Window',
    menu: 'View',
    keys: ['Mod+J'],
    enabled: inWorkspace,
    run: () => setPanelOpen(!isPanelOpen()),
  },
];
