import { LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import styles from './progress.module.css';

export function Spinner(): ReactNode {
  return <LoaderCircle aria-hidden className={styles.spinner} />;
}

interface ProgressProps {
  label: string;
  /** Without both of these, a spinner stands in for the bar. */
  done?: number;
  total?: number;
}

export function Progress({ label, done, total }: ProgressProps): ReactNode {
  return (
    <span className={styles.progress}>
      {done !== undefined && total ? (
        <progress aria-label={label} value={done} max={total} />
      ) : (
        <Spinner />
      )}
      <span className={styles.label}>{label}</span>
    </span>
  );
}
