/** The ways from a recording's timeline to the workbench. Each runs the program again. */
import { ScanSearch, SlidersHorizontal, Trophy, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Run } from '../../../../model/activities/run.ts';
import { app } from '../../../../model/app.ts';
import { Button } from '../../../../ui/components/button.tsx';
import { useModel } from '../../../../ui/host.ts';
import { rangeText } from '../../../../ui/timeline/scene/selection.ts';

interface ActionProps {
  label: string;
  icon: LucideIcon;
  /** What follows the capture. */
  then: string;
  start: (run: Run) => Promise<void>;
}

function Action({ label, icon, then, start }: ActionProps): ReactNode {
  const run = useModel(() => (app.run && app.captures.canCapture(app.run) ? app.run : null));
  const isMeasuring = useModel(() => app.activities.isMeasuring);
  if (!run) return null;
  return (
    <Button
      variant="link"
      icon={icon}
      disabled={isMeasuring}
      title={`Run the program again, capture this, and ${then}`}
      onClick={() => app.notices.attempt(start(run))}
    >
      {label}
    </Button>
  );
}

export function LaunchActions({ id }: { id: number }): ReactNode {
  return (
    <>
      <Action
        label="Explain"
        icon={ScanSearch}
        then="count what each line does"
        start={(run) => app.captures.explain(run, id)}
      />
      <Action
        label="Tune"
        icon={SlidersHorizontal}
        then="try other local sizes"
        start={(run) => app.captures.tune(run, id)}
      />
    </>
  );
}

export function RangeActions(): ReactNode {
  const selection = useModel(() => app.run?.state.selection);
  if (selection?.kind !== 'range') return null;
  return (
    <Action
      label="Find the best ordering"
      icon={Trophy}
      then="time its commands in other orders"
      start={(run) => app.captures.findOrdering(run, rangeText(selection))}
    />
  );
}
