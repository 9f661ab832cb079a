import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import styles from './empty-state.module.css';
import { Spinner } from './progress.tsx';

interface EmptyStateProps {
  title: string;
  icon?: LucideIcon;
  /** Shows a spinner in place of the icon. */
  busy?: boolean;
  /** What to do next, in a sentence. */
  children?: ReactNode;
  actions?: ReactNode;
}

export function EmptyState(props: EmptyStateProps): ReactNode {
  const { title, icon: Icon, busy, children, actions } = props;
  return (
    <div className={styles.area} role="status">
      <div className={styles.message}>
        {(busy || Icon) && (
          <span className={styles.icon}>{busy ? <Spinner /> : Icon && <Icon aria-hidden />}</span>
        )}
        <p className={styles.title}>{title}</p>
        {children && <div className={styles.text}>{children}</div>}
        {actions && <div className={styles.actions}>{actions}</div>}
      </div>
    </div>
  );
}
