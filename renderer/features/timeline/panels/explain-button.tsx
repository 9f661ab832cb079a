import { ScanSearch } from 'lucide-react';
import type { ReactNode } from 'react';
import { app } from '../../../model/app.ts';
import { Button } from '../../../ui/components/button.tsx';
import { useModel } from '../../../ui/host.ts';

/** Leads from a kernel of the shown run to its lines, where the run's source is at hand. */
export function ExplainButton({ step }: { step: string }): ReactNode {
  const canExplain = useModel(() => !!app.run && app.explanations.canExplain(app.run));
  if (!canExplain) return null;
  return (
    <Button
      variant="link"
      icon={ScanSearch}
      aria-label={`Explain ${step}`}
      title={`Count what each line of ${step} does, in the first launch of that name`}
      onClick={() => app.run && app.notices.attempt(app.explanations.explainStep(app.run, step))}
    >
      Explain
    </Button>
  );
}
