import type { ReactNode } from 'react';
import { formatCount } from '#core/base/units.ts';
import type { CommandRow, Trace } from '#core/trace/model.ts';
import { Button } from '../../../../ui/components/button.tsx';
import { CommandLink } from '../../command-link.tsx';
import { revealCommands } from '../../reveal.ts';
import styles from './selection.module.css';

const MOST_LINKS = 6;

interface CommandLinksProps {
  trace: Trace;
  rows: readonly CommandRow[];
  /** Names the whole list, which a last link leads to if it is long. */
  title: string;
}

export function CommandLinks({ trace, rows, title }: CommandLinksProps): ReactNode {
  if (rows.length === 0)
    return (
      <span className={styles.muted}>{trace.meta.dependenciesUnknown ? 'unknown' : 'nothing'}</span>
    );
  return (
    <span className={styles.links}>
      {rows.slice(0, MOST_LINKS).map((row, at) => (
        <CommandLink key={at} trace={trace} row={row} />
      ))}
      {rows.length > MOST_LINKS && (
        <Button variant="link" onClick={() => revealCommands(rows, title)}>
          all {formatCount(rows.length)}
        </Button>
      )}
    </span>
  );
}
