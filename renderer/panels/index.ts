import { onDemand } from '../components/on-demand.tsx';

/** The tabs below the main area. */
export const PANELS = [
  {
    id: 'selection',
    title: 'Selection',
    Content: onDemand(() => import('./selection/selection-panel.tsx')),
  },
  {
    id: 'statistics',
    title: 'Statistics',
    Content: onDemand(() => import('./statistics/statistics-panel.tsx')),
  },
  {
    id: 'findings',
    title: 'Findings',
    Content: onDemand(() => import('./findings/findings-panel.tsx')),
  },
  { id: 'output', title: 'Output', Content: onDemand(() => import('./output/output-panel.tsx')) },
  { id: 'tune', title: 'Tune', Content: onDemand(() => import('./tune/tune-panel.tsx')) },
] as const;

export type PanelId = (typeof PANELS)[number]['id'];
