import type { LucideIcon } from 'lucide-react';
import { Tabs as Primitive } from 'radix-ui';
import type { ReactNode } from 'react';
import styles from './tabs.module.css';

export interface Tab<Id extends string> {
  id: Id;
  title: string;
  icon?: LucideIcon;
  /** A count or a mark after the title. */
  badge?: ReactNode;
}

interface TabsProps<Id extends string> {
  label: string;
  tabs: readonly Tab<Id>[];
  /** Null shows the bar alone. */
  value: Id | null;
  onChange(id: Id): void;
  /** For tabs inside tabs: `pills` along the top, or `vertical` down the left side. */
  variant?: 'underlined' | 'pills' | 'vertical';
  /** Controls at the right end of the bar. */
  actions?: ReactNode;
  /** The content of the chosen tab. It fills the space that the tabs are given. */
  children: ReactNode;
}

export function Tabs<Id extends string>(props: TabsProps<Id>): ReactNode {
  const { label, tabs, value, onChange, variant = 'underlined', actions, children } = props;
  return (
    <Primitive.Root
      className={styles[variant]}
      orientation={variant === 'vertical' ? 'vertical' : 'horizontal'}
      value={value ?? ''}
      activationMode={value === null ? 'manual' : 'automatic'}
      onValueChange={(id) => onChange(id as Id)}
    >
      <div className={styles.bar}>
        <Primitive.List aria-label={label} className={styles.list}>
          {tabs.map(({ id, title, icon: Icon, badge }) => (
            <Primitive.Trigger key={id} value={id} className={styles.tab}>
              {Icon && <Icon aria-hidden />}
              {title}
              {badge}
            </Primitive.Trigger>
          ))}
        </Primitive.List>
        {actions && <div className={styles.actions}>{actions}</div>}
      </div>
      {value !== null && (
        <Primitive.Content value={value} tabIndex={-1} className={styles.content}>
          {children}
        </Primitive.Content>
      )}
    </Primitive.Root>
  );
}
