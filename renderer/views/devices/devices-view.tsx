import type { ReactNode } from 'react';
import { EmptyState } from '../../components/empty-state.tsx';

export default function DevicesView(): ReactNode {
  return <EmptyState title="Devices" />;
}
