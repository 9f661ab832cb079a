import type { ReactNode } from 'react';
import { EmptyState } from '../../components/empty-state.tsx';

export default function SourceView(): ReactNode {
  return <EmptyState title="Source" />;
}
