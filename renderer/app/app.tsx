import '../styles/global.css';
import { Suspense, type ReactNode } from 'react';
import { Tabs } from '../components/tabs.tsx';
import { PANELS } from '../panels/index.ts';
import { showPanel, showView, useLayout } from '../state/layout.ts';
import { VIEWS } from '../views/index.ts';

export function App(): ReactNode {
  const { view, panel } = useLayout();
  return (
    <main
      style={{
        display: 'grid',
        height: '100%',
        gridTemplate: '40px minmax(0, 1fr) 220px / 272px minmax(0, 1fr)',
      }}
    >
      <div style={{ gridColumn: '1 / 3' }} />
      <div style={{ gridRow: '2 / 4' }} />
      <Tabs label="Views" tabs={VIEWS} value={view} onChange={showView}>
        <Suspense>{VIEWS.map(({ id, Content }) => id === view && <Content key={id} />)}</Suspense>
      </Tabs>
      <Tabs label="Panels" tabs={PANELS} value={panel} onChange={showPanel}>
        <Suspense>{PANELS.map(({ id, Content }) => id === panel && <Content key={id} />)}</Suspense>
      </Tabs>
    </main>
  );
}
