import { MousePointerClick } from 'lucide-react';
import type { ReactNode } from 'react';
import { queueLabel } from '#core/analysis/commands.ts';
import { formatCount } from '#core/base/units.ts';
import { HOST_CALL_KINDS, listAt, NONE, type Trace } from '#core/trace/model.ts';
import { callSiteOf } from '#core/trace/stacks.ts';
import { EmptyState } from '../../../../ui/components/empty-state.tsx';
import { app } from '../../../../model/app.ts';
import { useModel } from '../../../../ui/host.ts';
import { Facts, Section } from '../../../../ui/components/layout.tsx';
import { CommandLink } from '../../command-link.tsx';
import { CALL_MEANINGS, callDuration } from '../../../../ui/timeline/scene/facts.ts';
import { SiteLine, StackSection } from '../call-stack.tsx';
import { CommandDetails } from './command-details.tsx';
import { CommandList } from './command-list.tsx';
import { RangeTotals } from './range-totals.tsx';
import { CommandLinks } from './command-links.tsx';
import styles from './selection.module.css';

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
      return (
        <RangeTotals trace={trace} index={index} range={selection.range} name={selection.name} />
      );
  }
}

function CallDetails({ trace, call }: { trace: Trace; call: number }): ReactNode {
  const { name, kind, thread, start, end, command, queue, waitsFor } = trace.hostCalls;
  const awaited = [...listAt(waitsFor, call)];
  const title = trace.names[name[call]];
  const site = callSiteOf(trace, trace.hostCalls.stack[call]);
  return (
    <div className={styles.details} role="region" aria-label="Selected call" tabIndex={0}>
      <div className={styles.heading} aria-live="polite">
        <h2>{title}</h2>
        <strong>{callDuration(trace, call)}</strong>
        <span className={styles.muted}>host call · {trace.threads[thread[call]].name}</span>
      </div>
      {site && <SiteLine frame={site} className={styles.site} />}
      <div className={styles.columns}>
        <Section title="Times">
          <Facts
            items={[
              ['Called', `${formatCount(start[call])} ns`],
              ['Returned', Number.isNaN(end[call]) ? 'never' : `${formatCount(end[call])} ns`],
            ]}
          />
        </Section>
        <Section title="What it does">
          <p>{CALL_MEANINGS[HOST_CALL_KINDS[kind[call]]]}</p>
          <Facts
            items={[
              command[call] !== NONE && [
                'Enqueued',
                <CommandLink trace={trace} row={command[call]} />,
              ],
              queue[call] !== NONE && ['Queue', queueLabel(trace, queue[call])],
              awaited.length > 0 && [
                'Waited for',
                <CommandLinks trace={trace} rows={awaited} title={`What ${title} waited for`} />,
              ],
            ]}
          />
        </Section>
        <StackSection trace={trace} stack={trace.hostCalls.stack[call]} />
      </div>
    </div>
  );
}
