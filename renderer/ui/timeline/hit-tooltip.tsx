import type { ReactNode } from 'react';
import { countOf } from '#core/base/units.ts';
import {
  COMMAND_STATUSES,
  COMMAND_TYPES,
  HOST_CALL_KINDS,
  NONE,
  type CommandRow,
  type Trace,
} from '#core/trace/model.ts';
import { Facts } from '../components/layout.tsx';
import { PointerTooltip } from '../components/tooltip.tsx';
import { CommandName } from './command-name.tsx';
import {
  CALL_MEANINGS,
  callDuration,
  formatSizes,
  isHostTimed,
  stageFacts,
  transferFacts,
} from './scene/facts.ts';
import type { Hit } from './scene/scene.ts';
import styles from './timeline.module.css';

interface HitProps {
  hit: Hit;
  trace: Trace;
}

export function HitTooltip({
  clientX,
  clientY,
  ...about
}: HitProps & { clientX: number; clientY: number }): ReactNode {
  const { hit } = about;
  return (
    <PointerTooltip clientX={clientX} clientY={clientY}>
      <div className={styles.tooltip}>
        <Description {...about} />
        {'count' in hit && hit.count > 1 && (
          <p className={styles.muted}>
            The longest of {countOf(hit.count, hit.kind)} here. Zoom in to see the others.
          </p>
        )}
      </div>
    </PointerTooltip>
  );
}

function Description({ hit, trace }: HitProps): ReactNode {
  switch (hit.kind) {
    case 'command':
      return <CommandDescription trace={trace} row={hit.row} />;
    case 'call': {
      const { name, kind, command } = trace.hostCalls;
      const row = command[hit.call];
      return (
        <>
          <strong className={styles.name}>{trace.names[name[hit.call]]}</strong>
          <p className={styles.muted}>{CALL_MEANINGS[HOST_CALL_KINDS[kind[hit.call]]]}</p>
          <Facts
            items={[
              ['Duration', callDuration(trace, hit.call)],
              row !== NONE && ['Enqueued', <CommandName trace={trace} row={row} />],
            ]}
          />
        </>
      );
    }
    case 'facts':
      return (
        <>
          <strong className={styles.name}>{hit.title}</strong>
          <Facts items={hit.facts} />
        </>
      );
  }
}

function CommandDescription({ trace, row }: { trace: Trace; row: CommandRow }): ReactNode {
  const { type, status, queue, start, traits } = trace.commands;
  const { range } = trace.traits[traits[row]];
  const state = COMMAND_STATUSES[status[row]];
  return (
    <>
      <strong>
        <CommandName trace={trace} row={row} />
      </strong>
      <Facts
        items={[
          ['Type', COMMAND_TYPES[type[row]]],
          state !== 'complete' && ['Status', state],
          ...stageFacts(trace, row),
          Number.isNaN(start[row]) && ['Running', 'no times'],
          ...transferFacts(trace, row),
          range && ['Global size', formatSizes(range.global)],
          queue[row] !== NONE &&
            isHostTimed(trace, queue[row]) && ['Timing', 'by the host’s clock'],
        ]}
      />
    </>
  );
}
