import type { ReactNode } from 'react';
import { useRuns } from '../model/activities/runs.ts';
import { ErrorBoundary } from '../ui/components/error-boundary.tsx';

/** A part of the window that fails alone, and tries again when another run is chosen. */
export function Region({ name, children }: { name: string; children: ReactNode }): ReactNode {
  const activeId = useRuns((state) => state.activeId);
  return (
    <ErrorBoundary name={name} resetKey={activeId}>
      {children}
    </ErrorBoundary>
  );
}
