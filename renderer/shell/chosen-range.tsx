import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { shortened } from '#core/base/shorten.ts';
import { app } from '../model/app.ts';
import { Button } from '../ui/components/button.tsx';
import { useModel } from '../ui/host.ts';

/** Stands beside the views' tabs while they show only a part of the run, and leads back to the whole. */
export function ChosenRange(): ReactNode {
  const text = useModel(() => (app.isRunInSight ? app.run?.state.narrowed?.range.text : undefined));
  if (text === undefined) return null;
  return (
    <Button
      variant="quiet"
      icon={X}
      aria-pressed
      title={`Every view, export and comparison has only ${text}. Click to show the whole run.`}
      onClick={() => app.run?.showWhole()}
    >
      Only {shortened(text, 24)}
    </Button>
  );
}
