import type { ReactNode } from 'react';
import { EmptyState } from '../../components/empty-state.tsx';

export default function BandwidthView(): ReactNode {
  return <EmptyState title="Bandwidth" />;
}
