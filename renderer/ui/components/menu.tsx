import { DropdownMenu } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';
import styles from './popup.module.css';

export interface MenuItem {
  label: string;
  /** Dimmed text at the right, such as a key or a file's ending. */
  detail?: string;
  disabled?: boolean;
  onSelect(): void;
}

interface MenuProps {
  items: readonly MenuItem[];
  /** The button that opens it. */
  children: ReactElement;
}

export function Menu({ items, children }: MenuProps): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Content className={styles.menu} align="end" sideOffset={4} collisionPadding={8}>
        {items.map(({ label, detail, ...item }) => (
          <DropdownMenu.Item key={label} className={styles.item} {...item}>
            {label}
            {detail && <span className={styles.detail}>{detail}</span>}
          </DropdownMenu.Item>
        ))}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}
