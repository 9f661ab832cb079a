import { useId, useState, type ReactNode } from 'react';
import * as z from 'zod/mini';
import { folderOf } from '#core/base/paths.ts';
import { toFailure } from '#core/base/errors.ts';
import type { JobRequest } from '#core/protocol/jobs/index.ts';
import { Button } from '../../ui/components/button.tsx';
import { Dialog } from '../../ui/components/dialog.tsx';
import { Field } from '../../ui/components/field.tsx';
import { TextInput } from '../../ui/components/inputs.tsx';
import { app } from '../../model/app.ts';
import { splitArguments } from './arguments.ts';
import styles from './record-dialog.module.css';

const formSchema = z.object({
  program: z.string(),
  args: z.string(),
  folder: z.string(),
  kernel: z.string(),
  captureFolder: z.string(),
});
type Form = z.infer<typeof formSchema>;

const EMPTY_FORM: Form = { program: '', args: '', folder: '', kernel: '', captureFolder: '' };

function defaultFolder(program: string): string {
  return /^(\/|[a-z]:\\)/i.test(program) ? folderOf(program) : app.startup.homeFolder;
}

function requestOf(form: Form): JobRequest<'record'> {
  const program = form.program.trim();
  const folder = form.folder.trim() || defaultFolder(program);
  const kernel = form.kernel.trim();
  const capture = kernel ? { kernel, folder: form.captureFolder.trim() || folder } : undefined;
  return { program, args: splitArguments(form.args), folder, capture };
}

export default function RecordDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [form, setForm] = useState(() => app.settings.read('record', formSchema) ?? EMPTY_FORM);
  const [argumentsError, setArgumentsError] = useState<string>();
  const formId = useId();
  const folder = form.folder.trim() || defaultFolder(form.program.trim());

  function submit(): void {
    try {
      app.notices.attempt(app.measure.record(requestOf(form)));
      app.settings.write('record', form);
      onClose();
    } catch (error) {
      setArgumentsError(toFailure(error).message);
    }
  }

  function field(
    name: keyof Form,
    label: string,
    options: { hint?: string; placeholder?: string; browse?: 'file' | 'folder' },
  ): ReactNode {
    const { hint, placeholder, browse } = options;
    const change = (value: string): void => {
      setForm((form) => ({ ...form, [name]: value }));
      setArgumentsError(undefined);
    };
    const choose = async (): Promise<void> =>
      (await app.api.chooseFiles({ title: label, kind: browse })).forEach(change);
    return (
      <Field label={label} hint={hint} error={name === 'args' ? argumentsError : undefined}>
        {(control) => (
          <div className={styles.line}>
            <TextInput
              {...control}
              mono
              value={form[name]}
              placeholder={placeholder}
              onChange={change}
            />
            {browse && (
              <Button
                aria-label={`Browse: ${label.toLowerCase()}`}
                onClick={() => app.notices.attempt(choose())}
              >
                Browse…
              </Button>
            )}
          </div>
        )}
      </Field>
    );
  }

  return (
    <Dialog
      open
      title="Record a program"
      description="It runs unchanged, and its OpenCL commands fill the timeline as they finish."
      width={520}
      onClose={onClose}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" type="submit" form={formId} disabled={!form.program.trim()}>
            Record
          </Button>
        </>
      }
    >
      <form
        id={formId}
        className={styles.form}
        onSubmit={(event) => {
          event.preventDefault();
          submit();
        }}
      >
        {field('program', 'Program', {
          placeholder: 'A path, or a name such as python3',
          browse: 'file',
        })}
        {field('args', 'Arguments', { hint: 'Quotes keep spaces together. No shell reads them.' })}
        {field('folder', 'Working folder', { placeholder: folder, browse: 'folder' })}
        {field('kernel', 'Kernel to capture', {
          placeholder: 'None',
          hint: 'Its first launch is saved as a workload and opened, to edit and tune.',
        })}
        {form.kernel.trim() &&
          field('captureFolder', 'Save the workload in', { placeholder: folder, browse: 'folder' })}
      </form>
    </Dialog>
  );
}
