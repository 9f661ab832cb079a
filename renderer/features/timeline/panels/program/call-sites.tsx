import { useMemo, useState, type ReactNode } from 'react';
import { describeGap } from '#core/analysis/call-sites/idle-gaps.ts';
import { describeSite } from '#core/analysis/call-sites/sites.ts';
import { commandsOfSite, type CallSite } from '#core/analysis/call-sites/totals.ts';
import type { Analysis, IdleGap } from '#core/analysis/model.ts';
import { NONE, type Trace } from '#core/trace/model.ts';
import { placeOf } from '#core/trace/stacks.ts';
import { app } from '../../../../model/app.ts';
import { EmptyState } from '../../../../ui/components/empty-state.tsx';
import { Table, type Column } from '../../../../ui/components/table.tsx';
import { reveal, selectionOfRows } from '../../reveal.ts';
import { countColumn, timeColumn } from './columns.ts';
import styles from './program.module.css';

interface PageProps {
  trace: Trace;
  analysis: Analysis;
}

/** Lighting more than this would hold up the window. */
const MOST_LIT = 50_000;

export function CallSites({ trace, analysis: { callSites } }: PageProps): ReactNode {
  const { frames, names, hostCalls } = trace;
  const [picked, pick] = useState<CallSite>();
  const columns = useMemo((): Column<CallSite>[] => {
    const callOf = ({ costliest }: CallSite): string => names[hostCalls.name[costliest]];
    return [
      {
        title: 'Call site',
        render(site) {
          const { source, function: name } = frames[site.frame];
          const text = describeSite(frames[site.frame]);
          return (
            <span title={[text, source?.trim()].filter(Boolean).join('\n')}>
              {placeOf(frames[site.frame])} {callOf(site).replace(/^cl(Enqueue)?/, '')}{' '}
              <span className={styles.muted}>{name && `in ${name}`}</span>
            </span>
          );
        },
        sortBy: ({ frame }) => placeOf(frames[frame]),
      },
      countColumn('Count'),
      timeColumn('Device', ({ deviceNs }) => deviceNs),
      timeColumn('Waiting', ({ waitNs }) => waitNs),
      timeColumn('In the call', ({ hostNs, waitNs }) => hostNs - waitNs),
    ];
  }, [frames, names, hostCalls]);
  if (callSites.length === 0) {
    return (
      <EmptyState title="This trace has no call stacks">
        Record a program, with stacks, to see which line issued each command.
      </EmptyState>
    );
  }

  function showCostliest({ costliest }: CallSite): void {
    const row = hostCalls.command[costliest];
    reveal(row === NONE ? { kind: 'call', call: costliest } : { kind: 'command', row });
  }
  return (
    <Table
      label="Call sites"
      rows={callSites}
      columns={columns}
      isSelected={(site) => site === picked}
      onSelect={(site) => {
        pick(site);
        if (site.commandCount === 0 || site.commandCount > MOST_LIT) return showCostliest(site);
        reveal(
          selectionOfRows(commandsOfSite(trace, site.frame), describeSite(frames[site.frame])),
        );
      }}
      onActivate={(site) => {
        showCostliest(site);
        app.layout.showPanel('selection');
      }}
    />
  );
}

export function IdleGaps({ trace, analysis: { idleGaps, lacks } }: PageProps): ReactNode {
  const [picked, pick] = useState<IdleGap>();
  const columns = useMemo(
    (): Column<IdleGap>[] => [
      {
        title: 'The device was idle while the host was',
        render: (gap) => <span title={describeGap(trace, gap)}>{describeGap(trace, gap)}</span>,
      },
      countColumn('Count'),
      timeColumn('Idle', ({ idleNs }) => idleNs),
      timeColumn('Longest', ({ longestNs }) => longestNs),
    ],
    [trace],
  );
  if (idleGaps.length === 0) {
    const isBlind = lacks.includes('host-calls') || lacks.includes('every-command');
    return (
      <EmptyState title={isBlind ? 'This trace cannot name its gaps' : 'No idle gaps'}>
        {isBlind
          ? 'That takes the host’s calls, and the times of every command.'
          : 'The device never stood idle for 20 µs at one place of the program.'}
      </EmptyState>
    );
  }
  return (
    <Table
      label="Idle gaps"
      rows={idleGaps}
      columns={columns}
      isSelected={(gap) => gap === picked}
      onSelect={(gap) => {
        pick(gap);
        reveal({ kind: 'range', range: { start: gap.longest[0], end: gap.longest[1] } });
      }}
    />
  );
}
