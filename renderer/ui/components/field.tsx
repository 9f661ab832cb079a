import { useId, type ReactNode } from 'react';
import styles from './field.module.css';

/** What ties a control to its field's label and message. Spread it onto the control. */
export interface ControlProps {
  id: string;
  'aria-describedby'?: string;
  'aria-invalid'?: boolean;
}

interface FieldProps {
  label: ReactNode;
  /** `row` puts the label in a column on the left; `inline` suits a toolbar. */
  layout?: 'stack' | 'row' | 'inline';
  hint?: ReactNode;
  error?: string;
  children(control: ControlProps): ReactNode;
}

export function Field({ label, layout = 'stack', hint, error, children }: FieldProps): ReactNode {
  const id = useId();
  const messageId = `${id}-message`;
  const message = error ?? hint;
  return (
    <div className={styles[layout]}>
      <label htmlFor={id} className={styles.label}>
        {label}
      </label>
      <div className={styles.control}>
        {children({
          id,
          'aria-describedby': message ? messageId : undefined,
          'aria-invalid': error ? true : undefined,
        })}
      </div>
      {message && (
        <p id={messageId} className={error ? styles.error : styles.hint}>
          {message}
        </p>
      )}
    </div>
  );
}
