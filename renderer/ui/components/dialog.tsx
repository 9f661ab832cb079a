import { X } from 'lucide-react';
import { Dialog as Primitive } from 'radix-ui';
import type { ReactNode } from 'react';
import { IconButton } from './button.tsx';
import styles from './dialog.module.css';

interface DialogProps {
  title: string;
  description?: ReactNode;
  open: boolean;
  onClose(): void;
  /** Buttons for the foot, the main one last. */
  actions?: ReactNode;
  width?: number;
  children?: ReactNode;
}

export function Dialog(props: DialogProps): ReactNode {
  const { title, description, open, onClose, actions, width = 480, children } = props;
  return (
    <Primitive.Root open={open} onOpenChange={(isOpen) => isOpen || onClose()}>
      <Primitive.Portal>
        <div className={styles.backdrop} />
        <Primitive.Content
          className={styles.dialog}
          style={{ width }}
          {...(!description && { 'aria-describedby': undefined })}
        >
          <Primitive.Title className={styles.title}>{title}</Primitive.Title>
          {description && (
            <Primitive.Description className={styles.description}>
              {description}
            </Primitive.Description>
          )}
          {children && <div className={styles.body}>{children}</div>}
          {actions && <div className={styles.actions}>{actions}</div>}
          <IconButton icon={X} label="Close" className={styles.close} onClick={onClose} />
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}
