import { useState, type ReactNode } from 'react';
import { Field } from '../../ui/components/field.tsx';
import { TextInput } from '../../ui/components/inputs.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';

const KERNEL_TEMPLATE = /\btemplate\s*<[^;{]*\b__global__\b/;

/** A template is built only where host code uses it, or where it is named with its arguments. */
export function InstanceField({ path }: { path: string }): ReactNode {
  const [text, setText] = useState('');
  const hasTemplate = useModel(() =>
    KERNEL_TEMPLATE.test(app.workbench.documents.find(path)?.text ?? ''),
  );
  if (!hasTemplate) return null;
  function change(name: string): void {
    setText(name);
    if (/^[\w:]+<.*>$/.test(name.trim())) app.workbench.chooseKernel(name.trim());
  }
  return (
    <Field label="Template" layout="row">
      {(control) => (
        <TextInput
          {...control}
          mono
          title="Build a template with these arguments, and choose it"
          placeholder="name<float, 32>"
          value={text}
          onChange={change}
        />
      )}
    </Field>
  );
}
