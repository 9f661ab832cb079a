import { LoaderCircle } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { formatCount } from '#core/base/units.ts';
import styles from './progress.module.css';

const STEP_MS = 333;

/**
 * Turned by a timer. A CSS animation, even one in steps, keeps the page ticking at the display's
 * rate, which takes CPU time from the kernels being measured.
 */
export function Spinner(): ReactNode {
  const [quarters, setQuarters] = useState(0);
  useEffect(() => {
    if (matchMedia('(prefers-reduced-motion: reduce)').matches) return;
    // By the clock, so that all spinners turn in one frame.
    const timer = setTimeout(() => setQuarters(quarters + 1), STEP_MS - (Date.now() % STEP_MS));
    return () => clearTimeout(timer);
  }, [quarters]);
  return <LoaderCircle aria-hidden style={{ rotate: `${quarters / 4}turn` }} />;
}

/** The whole seconds since a time of `performance.now()`. */
export function Stopwatch({ since }: { since: number }): ReactNode {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const read = (): void => setSeconds(Math.floor((performance.now() - since) / 1000));
    const timer = setInterval(read, STEP_MS);
    return () => clearInterval(timer);
  }, [since]);
  return seconds > 0 && <span role="timer">{formatCount(seconds)} s</span>;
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
