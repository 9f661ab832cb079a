import type { ReactNode } from 'react';
import { EmptyState } from '../../components/empty-state.tsx';

export default function CompareView(): ReactNode {
  return <EmptyState title="Compare" />;
}
