import { lazy } from 'react';

/** The tabs below the main area. */
export const PANELS = [
  {
    id: 'selection',
    title: 'Selection',
    Content: lazy(() => import('./selection/selection-panel.tsx')),
  },
  {
    id: 'statistics',
    title: 'Statistics',
    Content: lazy(() => import('./statistics/statistics-panel.tsx')),
  },
  {
    id: 'findings',
    title: 'Findings',
    Content: lazy(() => import('./findings/findings-panel.tsx')),
  },
  { id: 'output', title: 'Output', Content: lazy(() => import('./output/output-panel.tsx')) },
  { id: 'tune', title: 'Tune', Content: lazy(() => import('./tune/tune-panel.tsx')) },
] as const;

export type PanelId = (typeof PANELS)[number]['id'];
