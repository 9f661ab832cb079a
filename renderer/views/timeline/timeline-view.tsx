import type { ReactNode } from 'react';
import { EmptyState } from '../../components/empty-state.tsx';

export default function TimelineView(): ReactNode {
  return <EmptyState title="Timeline" />;
}
