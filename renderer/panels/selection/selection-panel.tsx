import type { ReactNode } from 'react';
import { EmptyState } from '../../components/empty-state.tsx';

export default function SelectionPanel(): ReactNode {
  return <EmptyState title="Selection" />;
}
