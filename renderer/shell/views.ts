import { ChartGantt, Code, Cpu, Gauge, GitCompareArrows, Grid3x3 } from 'lucide-react';
import { onDemand } from '../ui/components/on-demand.tsx';

/** The tabs of the main area. Each is loaded when first shown, which keeps the start fast. */
export const VIEWS = [
  {
    id: 'timeline',
    title: 'Timeline',
    icon: ChartGantt,
    Content: onDemand(() => import('../features/timeline/timeline-view.tsx')),
  },
  {
    id: 'compare',
    title: 'Compare',
    icon: GitCompareArrows,
    Content: onDemand(() => import('../features/compare/compare-view.tsx')),
  },
  {
    id: 'work-groups',
    title: 'Work-groups',
    icon: Grid3x3,
    Content: onDemand(() => import('../features/work-groups/work-groups-view.tsx')),
  },
  {
    id: 'bandwidth',
    title: 'Bandwidth',
    icon: Gauge,
    Content: onDemand(() => import('../features/bandwidth/bandwidth-view.tsx')),
  },
  {
    id: 'source',
    title: 'Source',
    icon: Code,
    Content: onDemand(() => import('../features/source/source-view.tsx')),
  },
  {
    id: 'devices',
    title: 'Devices',
    icon: Cpu,
    Content: onDemand(() => import('../features/devices/devices-view.tsx')),
  },
] as const;

export type ViewId = (typeof VIEWS)[number]['id'];
