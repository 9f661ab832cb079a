import { useState, type ReactNode } from 'react';
import type { Failure } from '#core/base/errors.ts';
import { classNames } from '../../ui/components/class-names.ts';
import { TextInput, type TextInputProps } from '../../ui/components/inputs.tsx';
import styles from './sidebar.module.css';

/** A value that the user has not given is dimmed, gives way to typing, and comes back if the box is emptied. */
export function GuessInput(props: TextInputProps & { guessed: boolean }): ReactNode {
  const { guessed, value, onChange, placeholder, className, onBlur, ...rest } = props;
  // What is shown is trimmed and completed, which must not happen under the user's fingers.
  const [typing, setTyping] = useState<string | null>(null);
  return (
    <TextInput
      mono
      className={classNames(guessed && !typing && styles.guess, className)}
      value={typing ?? value}
      placeholder={(guessed && value) || placeholder}
      onChange={(text) => {
        setTyping(text);
        onChange(text);
      }}
      onFocus={() => guessed && setTyping('')}
      onBlur={(event) => {
        setTyping(null);
        onBlur?.(event);
      }}
      {...rest}
    />
  );
}

export function sentenceOf(
  problem: Pick<Failure, 'message' | 'hint'> | null | undefined,
): string | undefined {
  return problem ? `${problem.message} ${problem.hint ?? ''}`.trim() : undefined;
}
