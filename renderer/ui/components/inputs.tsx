import { ChevronDown, Search } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { classNames } from './class-names.ts';
import styles from './inputs.module.css';

type Controlled<Tag extends 'input' | 'select', Value> = Omit<
  ComponentProps<Tag>,
  'value' | 'onChange'
> & { value: Value; onChange(value: Value): void };

export type TextInputProps = Controlled<'input', string> & { mono?: boolean };

export function TextInput({ onChange, mono, className, ...rest }: TextInputProps): ReactNode {
  return (
    <input
      type="text"
      spellCheck={false}
      autoComplete="off"
      className={classNames(styles.input, mono && styles.mono, className)}
      onChange={(event) => onChange(event.target.value)}
      {...rest}
    />
  );
}

export function SearchInput({ className, ...rest }: TextInputProps): ReactNode {
  return (
    <span className={classNames(styles.search, className)}>
      <Search aria-hidden />
      <TextInput type="search" {...rest} />
    </span>
  );
}

export interface Option<Value extends string> {
  value: Value;
  label: string;
  disabled?: boolean;
}

type SelectProps<Value extends string> = Controlled<'select', Value> & {
  options: readonly Option<Value>[];
};

/** Outside a `Field`, give it an `aria-label`. */
export function Select<Value extends string>(props: SelectProps<Value>): ReactNode {
  const { options, onChange, className, ...rest } = props;
  return (
    <span className={classNames(styles.select, className)}>
      <select onChange={(event) => onChange(options[event.target.selectedIndex].value)} {...rest}>
        {options.map(({ value, label, disabled }) => (
          <option key={value} value={value} disabled={disabled}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown aria-hidden />
    </span>
  );
}

interface CheckboxProps {
  label: ReactNode;
  checked: boolean;
  onChange(checked: boolean): void;
  disabled?: boolean;
  title?: string;
}

export function Checkbox({ label, onChange, title, ...rest }: CheckboxProps): ReactNode {
  return (
    <label className={styles.checkbox} title={title}>
      <input type="checkbox" onChange={(event) => onChange(event.target.checked)} {...rest} />
      {label}
    </label>
  );
}
