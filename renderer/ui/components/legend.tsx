import type { ReactNode } from 'react';
import { COMMAND_KINDS, KIND_LABELS, kindColor, type CommandKind } from '../styles/kinds.ts';
import styles from './legend.module.css';

export interface LegendItem {
  label: string;
  color: string;
  shape?: 'box' | 'dot' | 'line' | 'dashed' | 'outline';
}

export function Swatch({ color, shape = 'box' }: Omit<LegendItem, 'label'>): ReactNode {
  return <span aria-hidden className={styles[shape]} style={{ color }} />;
}

export function Legend({ items }: { items: readonly LegendItem[] }): ReactNode {
  return (
    <ul aria-label="Legend" className={styles.legend}>
      {items.map(({ label, ...swatch }) => (
        <li key={label}>
          <Swatch {...swatch} />
          {label}
        </li>
      ))}
    </ul>
  );
}

export function kindLegendItems(kinds: readonly CommandKind[] = COMMAND_KINDS): LegendItem[] {
  return kinds.map((kind) => ({ label: KIND_LABELS[kind], color: kindColor(kind) }));
}
