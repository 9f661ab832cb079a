import type { ReactNode } from 'react';
import { toFailure } from '#core/base/errors.ts';
import { parseRepeats } from '#core/workload/form/target.ts';
import { Field } from '../../ui/components/field.tsx';
import { TextInput } from '../../ui/components/inputs.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import { sentenceOf } from './guess-input.tsx';

function faultOf(repeat: string): string | undefined {
  try {
    parseRepeats(repeat);
    return undefined;
  } catch (error) {
    return sentenceOf(toFailure(error));
  }
}

export function RepeatField(): ReactNode {
  const repeat = useModel(() => app.workbench.state.repeat);
  return (
    <Field label="Repeat" layout="row" error={faultOf(repeat)}>
      {(control) => (
        <TextInput
          {...control}
          mono
          title="How many timed runs follow the warm-up. Buffers are restored before each."
          placeholder="once"
          value={repeat}
          onChange={(text) => app.workbench.setRepeat(text)}
        />
      )}
    </Field>
  );
}
