import { onDemand } from '../ui/components/on-demand.tsx';

/** The tabs below the main area. */
export const PANELS = [
  {
    id: 'selection',
    title: 'Selection',
    Content: onDemand(() => import('../features/timeline/panels/selection/selection-panel.tsx')),
  },
  {
    id: 'statistics',
    title: 'Statistics',
    Content: onDemand(() => import('../features/timeline/panels/statistics/statistics-panel.tsx')),
  },
  {
    id: 'findings',
    title: 'Findings',
    Content: onDemand(() => import('../features/timeline/panels/findings/findings-panel.tsx')),
  },
  {
    id: 'output',
    title: 'Output',
    Content: onDemand(() => import('../features/output/output-panel.tsx')),
  },
  { id: 'tune', title: 'Tune', Content: onDemand(() => import('../features/tune/tune-panel.tsx')) },
] as const;

export type PanelId = (typeof PANELS)[number]['id'];
