import type { ReactNode } from 'react';
import { EmptyState } from '../../components/empty-state.tsx';

export default function StatisticsPanel(): ReactNode {
  return <EmptyState title="Statistics" />;
}
