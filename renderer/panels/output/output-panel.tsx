import type { ReactNode } from 'react';
import { EmptyState } from '../../components/empty-state.tsx';

export default function OutputPanel(): ReactNode {
  return <EmptyState title="Output" />;
}
