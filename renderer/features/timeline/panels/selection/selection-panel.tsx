import { MousePointerClick } from 'lucide-react';
import type { ReactNode } from 'react';
import { EmptyState } from '../../../../ui/components/empty-state.tsx';
import { app } from '../../../../model/app.ts';
import { useModel } from '../../../../ui/host.ts';
import { CallDetails } from './call-details.tsx';
import { CommandDetails } from './command-details.tsx';
import { CommandList } from './command-list.tsx';
import { RangeTotals } from './range-totals.tsx';

export default function SelectionPanel(): ReactNode {
  const run = useModel(() => app.run?.state ?? null);
  const selection = useModel(() => app.run?.state.selection ?? null);
  if (!run?.trace || !run.index || !selection) {
    return (
      <EmptyState icon={MousePointerClick} title="Nothing is selected">
        Click a command or a call on the timeline, or drag across it for the totals of a range.
      </EmptyState>
    );
  }
  const { trace, index, analysis } = run;
  switch (selection.kind) {
    case 'command':
      return <CommandDetails trace={trace} analysis={analysis} row={selection.row} />;
    case 'call':
      return <CallDetails trace={trace} call={selection.call} />;
    case 'commands':
      return <CommandList trace={trace} rows={selection.rows} title={selection.title} />;
    case 'range':
      return <RangeTotals trace={trace} index={index} range={selection.range} />;
  }
}
