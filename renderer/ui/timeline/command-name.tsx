import type { ReactNode } from 'react';
import { COMMAND_TYPES, type CommandRow, type CommandType, type Trace } from '#core/trace/model.ts';
import { Swatch } from '../components/legend.tsx';
import { KIND_OF_TYPE, kindColor } from '../styles/kinds.ts';
import styles from './timeline.module.css';

/** A name after the colour of its type. A long one is cut short. */
export function TypedName({
  type,
  name,
  id,
}: {
  type: CommandType;
  name: string;
  id?: number;
}): ReactNode {
  return (
    <span className={styles.typedName}>
      <Swatch color={kindColor(KIND_OF_TYPE[type])} />
      <span className={styles.name} title={name}>
        {name}
      </span>
      {id !== undefined && <span className={styles.muted}> #{id}</span>}
    </span>
  );
}

export function CommandName({
  trace: { commands, names },
  row,
}: {
  trace: Trace;
  row: CommandRow;
}): ReactNode {
  return (
    <TypedName
      type={COMMAND_TYPES[commands.type[row]]}
      name={names[commands.name[row]]}
      id={commands.id[row]}
    />
  );
}
