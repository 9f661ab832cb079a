import type { ReactNode } from 'react';
import { formatDuration, formatPercent } from '#core/base/units.ts';
import type { CommandType } from '#core/trace/model.ts';
import { KIND_OF_TYPE, kindColor } from '../../../../ui/styles/kinds.ts';
import styles from './findings.module.css';

export interface Share {
  label: string;
  type?: CommandType;
  ns: number | null;
}

export function Shares({
  label,
  shares,
  wholeNs,
}: {
  label: string;
  shares: Share[];
  wholeNs: number | null;
}): ReactNode {
  return (
    <table aria-label={label} className={styles.shares}>
      <tbody>
        {shares.map(({ label, type, ns }) => {
          const share = wholeNs && ns !== null ? ns / wholeNs : null;
          const background = type ? kindColor(KIND_OF_TYPE[type]) : 'var(--border-strong)';
          return (
            <tr key={label}>
              <th scope="row">{label}</th>
              <td className={styles.meter}>
                <span style={{ width: `${100 * Math.min(1, share ?? 0)}%`, background }} />
              </td>
              <td>{formatDuration(ns)}</td>
              <td className={styles.muted}>{formatPercent(share)}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
