import {
  ChartGantt,
  ChevronDown,
  ChevronUp,
  Code,
  Cpu,
  Gauge,
  GitCompareArrows,
  Grid3x3,
  ScanSearch,
  SlidersHorizontal,
  type LucideIcon,
} from 'lucide-react';
import { useMemo, useSyncExternalStore, type ComponentType, type ReactNode } from 'react';
import { IconButton } from '../ui/components/button.tsx';
import { Badge } from '../ui/components/layout.tsx';
import { Tabs } from '../ui/components/tabs.tsx';
import { onDemand } from '../ui/components/on-demand.tsx';
import { Sidebar } from '../features/sidebar/sidebar.tsx';
import { app } from '../model/app.ts';
import { useModel } from '../ui/host.ts';
import { VIEWS, PANELS, type ViewId, type PanelId } from '../model/base/layout.ts';
import { ErrorBoundary } from '../ui/components/error-boundary.tsx';
import { NameColorsContext, nameColorsOf } from '../ui/timeline/name-colors.ts';
import { ChosenRange } from './chosen-range.tsx';
import { Dock } from './dock.tsx';
import { DoubtBanner, RunBanner, RunWarnings } from './run-banner.tsx';
import styles from './workspace.module.css';

/** Each is loaded when first shown, which keeps the start fast. */
const CONTENTS: Record<ViewId | PanelId, ComponentType> = {
  timeline: onDemand(() => import('../features/timeline/timeline-view.tsx')),
  compare: onDemand(() => import('../features/compare/compare-view.tsx')),
  kernel: onDemand(() => import('../features/kernel/kernel-view.tsx')),
  'work-groups': onDemand(() => import('../features/work-groups/work-groups-view.tsx')),
  tuning: onDemand(() => import('../features/tune/tuning-view.tsx')),
  bandwidth: onDemand(() => import('../features/bandwidth/bandwidth-view.tsx')),
  source: onDemand(() => import('../features/source/source-view.tsx')),
  devices: onDemand(() => import('../features/devices/devices-view.tsx')),
  selection: onDemand(() => import('../features/timeline/panels/selection/selection-panel.tsx')),
  statistics: onDemand(() => import('../features/timeline/panels/statistics/statistics-panel.tsx')),
  program: onDemand(() => import('../features/timeline/panels/program/program-panel.tsx')),
  findings: onDemand(() => import('../features/timeline/panels/findings/findings-panel.tsx')),
  output: onDemand(() => import('../features/output/output-panel.tsx')),
};
const ICONS: Record<ViewId, LucideIcon> = {
  timeline: ChartGantt,
  compare: GitCompareArrows,
  kernel: ScanSearch,
  'work-groups': Grid3x3,
  tuning: SlidersHorizontal,
  bandwidth: Gauge,
  source: Code,
  devices: Cpu,
};
const VIEW_TABS = VIEWS.map((view) => ({ ...view, icon: ICONS[view.id] }));

const TAB_BAR_HEIGHT = 32;
const PANEL_SHARE = 0.3;

function onWindowResize(listener: () => void): () => void {
  addEventListener('resize', listener);
  return () => removeEventListener('resize', listener);
}

/** A part of the window that fails alone, and tries again when something else is chosen. */
function Region({ name, children }: { name: string; children: ReactNode }): ReactNode {
  const shown = useModel(() => app.onScreen?.id);
  return (
    <ErrorBoundary name={name} resetKey={shown}>
      {children}
    </ErrorBoundary>
  );
}

/** The timeline and the panels below it agree on each kernel's colour. */
function WithNameColors({ children }: { children: ReactNode }): ReactNode {
  const isWanted = useModel(
    () => app.views.timeline.state.byName && app.layout.state.view === 'timeline',
  );
  const trace = useModel(() => app.run?.state.trace);
  const analysis = useModel(() => app.run?.state.analysis);
  const colors = useMemo(
    () => (isWanted && trace && analysis ? nameColorsOf(trace, analysis) : null),
    [isWanted, trace, analysis],
  );
  return <NameColorsContext value={colors}>{children}</NameColorsContext>;
}

export default function Workspace(): ReactNode {
  const { sidebarOpen, sidebarWidth, panelHeight } = useModel(() => app.layout.state);
  const panelOpen = useModel(() => app.layout.isPanelOpen);
  const windowHeight = useSyncExternalStore(onWindowResize, () => innerHeight);
  return (
    <main className={styles.workspace}>
      <Dock
        side="left"
        label="Sidebar width"
        size={sidebarWidth}
        minSize={232}
        maxSize="40%"
        open={sidebarOpen}
        closedSize={0}
        onResize={(width) =>
          app.layout.resize({ sidebarOpen: width !== null, sidebarWidth: width ?? sidebarWidth })
        }
        docked={
          sidebarOpen && (
            <Region name="The sidebar">
              <Sidebar />
            </Region>
          )
        }
      >
        <WithNameColors>
          <Dock
            side="bottom"
            label="Panel height"
            open={panelOpen}
            closedSize={TAB_BAR_HEIGHT}
            size={panelHeight ?? Math.round(windowHeight * PANEL_SHARE)}
            minSize={110}
            maxSize="75%"
            onResize={(height) => {
              app.layout.setPanelOpen(height !== null);
              app.layout.resize({ panelHeight: height ?? panelHeight });
            }}
            docked={<Panels open={panelOpen} />}
          >
            <Views />
          </Dock>
        </WithNameColors>
      </Dock>
    </main>
  );
}

function Views(): ReactNode {
  const view = useModel(() => app.layout.state.view);
  const { title } = VIEWS.find(({ id }) => id === view) ?? VIEWS[0];
  const Content = CONTENTS[view];
  return (
    <Tabs
      label="Views"
      tabs={VIEW_TABS}
      value={view}
      onChange={(id) => app.layout.showView(id)}
      actions={
        <>
          <ChosenRange />
          <RunWarnings />
        </>
      }
    >
      <div className={styles.view}>
        <RunBanner />
        <DoubtBanner />
        <div className={styles.content}>
          <Region key={view} name={`The ${title} view`}>
            <Content />
          </Region>
        </div>
      </div>
    </Tabs>
  );
}

function usePanelBadges(): Partial<Record<PanelId, ReactNode>> {
  const findings = useModel(() => app.run?.state.analysis?.findings) ?? [];
  const printed = useModel(() => app.run?.state.output.some(({ stream }) => stream === 'stdout'));
  const hasProblem = findings.some(({ severity }) => severity === 'problem');
  return {
    findings: findings.length > 0 && (
      <Badge tone={hasProblem ? 'danger' : undefined}>{findings.length}</Badge>
    ),
    output: printed && <Badge>printed</Badge>,
  };
}

function Panels({ open }: { open: boolean }): ReactNode {
  const panel = useModel(() => app.layout.state.panel);
  const badges = usePanelBadges();
  const { title } = PANELS.find(({ id }) => id === panel) ?? PANELS[0];
  const Content = CONTENTS[panel];
  return (
    <Tabs
      label="Panels"
      tabs={PANELS.map((tab) => ({ ...tab, badge: badges[tab.id] }))}
      value={open ? panel : null}
      onChange={(id) => app.layout.showPanel(id)}
      actions={
        <IconButton
          icon={open ? ChevronDown : ChevronUp}
          label={open ? 'Hide the panel' : 'Show the panel'}
          onClick={() => app.layout.setPanelOpen(!open)}
        />
      }
    >
      <Region key={panel} name={`The ${title} panel`}>
        <Content />
      </Region>
    </Tabs>
  );
}
