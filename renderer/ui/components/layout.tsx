import { Fragment, useId, type ReactNode } from 'react';
import type { Tone } from './banner.tsx';
import styles from './layout.module.css';

/** The strip of controls at the top of a view or a panel. */
export function Bar({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.bar}>{children}</div>;
}

/** Pushes what follows it in a bar to the right. */
export function Spacer(): ReactNode {
  return <span className={styles.spacer} />;
}

interface SectionProps {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}

/** A titled group in the sidebar or a panel. */
export function Section({ title, actions, children }: SectionProps): ReactNode {
  const id = useId();
  return (
    <section aria-labelledby={id} className={styles.section}>
      <div className={styles.heading}>
        <h2 id={id}>{title}</h2>
        {actions}
      </div>
      {children}
    </section>
  );
}

interface BadgeProps {
  tone?: Tone;
  title?: string;
  children: ReactNode;
}

export function Badge({ tone, title, children }: BadgeProps): ReactNode {
  return (
    <span className={styles.badge} data-tone={tone} title={title}>
      {children}
    </span>
  );
}

export type Fact = readonly [label: string, value: ReactNode];

/** Labels and values in two aligned columns. Falsy entries are left out. */
export function Facts({
  items,
}: {
  items: readonly (Fact | false | null | undefined)[];
}): ReactNode {
  return (
    <dl className={styles.facts}>
      {items.map(
        (item) =>
          item && (
            <Fragment key={item[0]}>
              <dt>{item[0]}</dt>
              <dd>{item[1]}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}
