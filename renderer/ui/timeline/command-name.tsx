import { useContext, type ReactNode } from 'react';
import { COMMAND_TYPES, type CommandRow, type CommandType, type Trace } from '#core/trace/model.ts';
import { Swatch } from '../components/legend.tsx';
import { KIND_OF_TYPE, kindColor } from '../styles/kinds.ts';
import { NameColorsContext } from './name-colors.ts';
import styles from './timeline.module.css';

/** For styles: the colour that such a command has on the timeline. */
export function useCommandColor(type: CommandType, name: string): string {
  const colors = useContext(NameColorsContext);
  const own = type === 'kernel' ? colors?.get(name) : undefined;
  return own ?? kindColor(colors ? 'sync' : KIND_OF_TYPE[type]);
}

/** A name after its colour on the timeline. A long one is cut short. */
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
      <Swatch color={useCommandColor(type, name)} />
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
