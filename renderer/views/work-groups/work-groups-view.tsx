import type { ReactNode } from 'react';
import { EmptyState } from '../../components/empty-state.tsx';

export default function WorkGroupsView(): ReactNode {
  return <EmptyState title="Work-groups" />;
}
