import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import styles from './button.module.css';
import { classNames } from './class-names.ts';

interface ButtonProps extends ComponentProps<'button'> {
  /** `quiet` has no outline until hovered; `link` sits inside a line of text. */
  variant?: 'plain' | 'primary' | 'quiet' | 'link';
  icon?: LucideIcon;
}

/** Give it `aria-pressed` to make it a toggle. */
export function Button(props: ButtonProps): ReactNode {
  const { variant = 'plain', icon: Icon, className, children, ...rest } = props;
  return (
    <button type="button" className={classNames(styles[variant], className)} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

interface IconButtonProps extends Omit<ButtonProps, 'children'> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ label, className, ...rest }: IconButtonProps): ReactNode {
  return (
    <Button
      variant="quiet"
      aria-label={label}
      title={label}
      className={classNames(styles.square, className)}
      {...rest}
    />
  );
}
