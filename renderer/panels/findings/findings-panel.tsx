import type { ReactNode } from 'react';
import { EmptyState } from '../../components/empty-state.tsx';

export default function FindingsPanel(): ReactNode {
  return <EmptyState title="Findings" />;
}
