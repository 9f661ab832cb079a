import { Suspense, useLayoutEffect, type ReactNode } from 'react';
import { whileBusy } from '../platform/activity.ts';
import { useRuns } from '../state/runs.ts';
import { ErrorBoundary } from './error-boundary.tsx';

/** Loading takes a frame or two, for which a message would only flicker. */
function Loading(): ReactNode {
  useLayoutEffect(() => {
    let finish: () => void;
    void whileBusy(new Promise<void>((resolve) => (finish = resolve)));
    return () => finish();
  }, []);
  return null;
}

/** A part of the window that loads on demand and fails alone. */
export function Region({ name, children }: { name: string; children: ReactNode }): ReactNode {
  const activeId = useRuns((state) => state.activeId);
  return (
    <ErrorBoundary name={name} resetKey={activeId}>
      <Suspense fallback={<Loading />}>{children}</Suspense>
    </ErrorBoundary>
  );
}
