import type { ReactNode } from 'react';
import { EmptyState } from '../../components/empty-state.tsx';

export default function TunePanel(): ReactNode {
  return <EmptyState title="Tune" />;
}
