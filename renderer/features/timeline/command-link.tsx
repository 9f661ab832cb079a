import type { ReactNode } from 'react';
import type { CommandRow, Trace } from '#core/trace/model.ts';
import { Button } from '../../ui/components/button.tsx';
import { CommandName } from '../../ui/timeline/command-name.tsx';
import { revealCommands } from './reveal.ts';
import styles from '../../ui/timeline/timeline.module.css';

export function CommandLink({ trace, row }: { trace: Trace; row: CommandRow }): ReactNode {
  return (
    <Button variant="link" className={styles.link} onClick={() => revealCommands([row])}>
      <CommandName trace={trace} row={row} />
    </Button>
  );
}
