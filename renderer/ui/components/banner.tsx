import { CircleAlert, CircleCheck, Info, TriangleAlert, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Failure } from '#core/base/errors.ts';
import styles from './banner.module.css';
import { IconButton } from './button.tsx';

const ICONS = { danger: CircleAlert, warning: TriangleAlert, info: Info, success: CircleCheck };
export type Tone = keyof typeof ICONS;

interface BannerProps {
  tone: Tone;
  title: ReactNode;
  children?: ReactNode;
  actions?: ReactNode;
  onDismiss?(): void;
}

/** A message across the top of a view or a section. */
export function Banner({ tone, title, children, actions, onDismiss }: BannerProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div role={tone === 'danger' ? 'alert' : 'status'} data-tone={tone} className={styles.banner}>
      <Icon aria-hidden />
      <div className={styles.text}>
        <p className={styles.title}>{title}</p>
        {children}
      </div>
      {actions}
      {onDismiss && <IconButton icon={X} label="Dismiss" onClick={onDismiss} />}
    </div>
  );
}

/** Marks a result whose source, arguments or device are no longer those in the window. */
export function StaleBanner({
  changes,
  actions,
}: {
  changes: string[] | null;
  actions?: ReactNode;
}): ReactNode {
  if (!changes?.length) return null;
  return (
    <Banner
      tone="warning"
      title={`Out of date. Changed since: ${changes.join('; ')}.`}
      actions={actions}
    />
  );
}

type FailureBannerProps = { failure: Failure } & Pick<BannerProps, 'actions' | 'onDismiss'>;

/** The cause, the next step, and the evidence folded away. */
export function FailureBanner({ failure, ...rest }: FailureBannerProps): ReactNode {
  return (
    <Banner
      tone={failure.kind === 'cancelled' ? 'info' : 'danger'}
      title={failure.message}
      {...rest}
    >
      {failure.hint && <p>{failure.hint}</p>}
      {failure.detail && (
        <details className={styles.details}>
          <summary>Details</summary>
          <pre tabIndex={0}>{failure.detail}</pre>
        </details>
      )}
    </Banner>
  );
}
