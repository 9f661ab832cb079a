import { ChevronDown, ChevronUp } from 'lucide-react';
import { useSyncExternalStore, type ReactNode } from 'react';
import { IconButton } from '../ui/components/button.tsx';
import { Badge } from '../ui/components/layout.tsx';
import { Tabs } from '../ui/components/tabs.tsx';
import { PANELS, type PanelId } from './panels.ts';
import { Sidebar } from '../features/sidebar/sidebar.tsx';
import {
  changeLayout,
  isPanelOpen,
  setPanelOpen,
  showPanel,
  showView,
  useLayout,
} from '../model/base/layout.ts';
import { activeRun, useRuns } from '../model/activities/runs.ts';
import { VIEWS } from './views.ts';
import { Dock } from './dock.tsx';
import { Region } from './region.tsx';
import { RunBanner } from './run-banner.tsx';
import styles from './workspace.module.css';

const TAB_BAR_HEIGHT = 32;
const PANEL_SHARE = 0.3;

function onWindowResize(listener: () => void): () => void {
  addEventListener('resize', listener);
  return () => removeEventListener('resize', listener);
}

export default function Workspace(): ReactNode {
  const { sidebarOpen, sidebarWidth, panelHeight } = useLayout();
  const panelOpen = useLayout(isPanelOpen);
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
          changeLayout({ sidebarOpen: width !== null, sidebarWidth: width ?? sidebarWidth })
        }
        docked={
          sidebarOpen && (
            <Region name="The sidebar">
              <Sidebar />
            </Region>
          )
        }
      >
        <Dock
          side="bottom"
          label="Panel height"
          open={panelOpen}
          closedSize={TAB_BAR_HEIGHT}
          size={panelHeight ?? Math.round(windowHeight * PANEL_SHARE)}
          minSize={110}
          maxSize="75%"
          onResize={(height) => {
            setPanelOpen(height !== null);
            changeLayout({ panelHeight: height ?? panelHeight });
          }}
          docked={<Panels open={panelOpen} />}
        >
          <Views />
        </Dock>
      </Dock>
    </main>
  );
}

function Views(): ReactNode {
  const view = useLayout((state) => state.view);
  const { title, Content } = VIEWS.find(({ id }) => id === view) ?? VIEWS[0];
  return (
    <Tabs label="Views" tabs={VIEWS} value={view} onChange={showView}>
      <div className={styles.view}>
        <RunBanner />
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
  const findings = useRuns((state) => activeRun(state)?.analysis?.findings) ?? [];
  const printed = useRuns((state) =>
    activeRun(state)?.output.some(({ stream }) => stream === 'stdout'),
  );
  const hasProblem = findings.some(({ severity }) => severity === 'problem');
  return {
    findings: findings.length > 0 && (
      <Badge tone={hasProblem ? 'danger' : undefined}>{findings.length}</Badge>
    ),
    output: printed && <Badge>printed</Badge>,
  };
}

function Panels({ open }: { open: boolean }): ReactNode {
  const panel = useLayout((state) => state.panel);
  const badges = usePanelBadges();
  const { title, Content } = PANELS.find(({ id }) => id === panel) ?? PANELS[0];
  return (
    <Tabs
      label="Panels"
      tabs={PANELS.map((tab) => ({ ...tab, badge: badges[tab.id] }))}
      value={open ? panel : null}
      onChange={showPanel}
      actions={
        <IconButton
          icon={open ? ChevronDown : ChevronUp}
          label={open ? 'Hide the panel' : 'Show the panel'}
          onClick={() => setPanelOpen(!open)}
        />
      }
    >
      <Region key={panel} name={`The ${title} panel`}>
        <Content />
      </Region>
    </Tabs>
  );
}
