import { useEffect, useId, useState, type ReactNode } from 'react';
import { Button } from '../../ui/components/button.tsx';
import { Dialog } from '../../ui/components/dialog.tsx';
import { Field } from '../../ui/components/field.tsx';
import { Checkbox, Select, TextInput } from '../../ui/components/inputs.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import styles from './record-dialog.module.css';
import { indexAmong, labelOf, recentForms, withLatest } from './recent.ts';
import { requestThere } from './request-there.ts';
import {
  problemsOf,
  recordForm,
  requestOf,
  type FormProblems,
  type RecordForm as Form,
} from './request.ts';

const EMPTY_FORM: Form = { program: '', args: '', folder: '', kernel: '', captureFolder: '' };

/** The program runs on the machine of the chosen device. */
function requestFor(form: Form): ReturnType<typeof requestOf> {
  const home = app.machines.at(app.devices.state.chosen?.host)?.homeFolder;
  return home === undefined ? requestOf(form, app.startup) : requestThere(form, app.startup, home);
}

/** While a field is half typed, the arguments have no say in it. */
function folderFor(form: Form): string {
  try {
    return requestFor(form).folder;
  } catch {
    return requestFor({ ...EMPTY_FORM, program: form.program, folder: form.folder }).folder;
  }
}

export default function RecordDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [form, setForm] = useState(() => app.settings.read('record', recordForm) ?? EMPTY_FORM);
  const [recent] = useState(() => app.settings.read('recorded', recentForms) ?? []);
  const [problems, setProblems] = useState<FormProblems>({});
  const formId = useId();
  const host = useModel(() => app.devices.state.chosen?.host);
  const folder = folderFor(form);
  // Closing the dialog, even by a slip, costs nothing that was typed.
  useEffect(() => app.settings.write('record', form), [form]);

  function submit(): void {
    const found = problemsOf(form);
    setProblems(found);
    if (Object.keys(found).length > 0) return;
    app.settings.write('recorded', withLatest(recent, form));
    app.notices.attempt(app.measure.record(requestFor(form), host));
    onClose();
  }

  function field(
    name: Exclude<keyof Form, 'stacks'>,
    label: string,
    options: { hint?: string; placeholder?: string; browse?: 'file' | 'folder' },
  ): ReactNode {
    const { hint, placeholder, browse } = options;
    const change = (value: string): void => {
      setForm((form) => ({ ...form, [name]: value }));
      setProblems({});
    };
    const choose = async (): Promise<void> =>
      (await app.api.chooseFiles({ title: label, kind: browse })).forEach(change);
    return (
      <Field label={label} hint={hint} error={problems[name]}>
        {(control) => (
          <div className={styles.line}>
            <TextInput
              {...control}
              mono
              value={form[name] ?? ''}
              placeholder={placeholder}
              onChange={change}
            />
            {browse && (host === undefined || name === 'captureFolder') && (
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
      title={host === undefined ? 'Record a program' : `Record a program on ${host}`}
      description="It runs unchanged, and its OpenCL or CUDA commands fill the timeline as they finish."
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
        {recent.length > 0 && (
          <Field label="Recorded before">
            {(control) => (
              <Select
                {...control}
                className={styles.recent}
                value={String(indexAmong(recent, form))}
                options={[
                  { value: '-1', label: 'Choose a command…', disabled: true },
                  ...recent.map((each, at) => ({
                    value: String(at),
                    label: labelOf(each, recent),
                  })),
                ]}
                onChange={(at) => {
                  setForm(recent[Number(at)]);
                  setProblems({});
                }}
              />
            )}
          </Field>
        )}
        {field('program', 'Program', {
          placeholder: 'A path, or a name such as python3',
          browse: 'file',
        })}
        {field('args', 'Arguments', {
          hint: 'Quotes keep spaces together, and ~ is your home. No shell reads them.',
        })}
        {field('env', 'Environment', { placeholder: 'NAME=VALUE OTHER="two words"' })}
        {field('folder', 'Working folder', { placeholder: folder, browse: 'folder' })}
        <div className={styles.part}>
          {field('delay', 'Delay, in seconds', { placeholder: 'None' })}
          {field('duration', 'Duration, in seconds', { placeholder: 'To the end' })}
          <Checkbox
            label="Call stacks"
            title="Which line issued each command. It costs the program a little time."
            checked={form.stacks ?? true}
            onChange={(stacks) => setForm({ ...form, stacks })}
          />
        </div>
        {field('kernel', 'Kernel to capture', {
          placeholder: 'None',
          hint: 'Its first launch is saved as a workload and opened, to edit and tune.',
        })}
        {form.kernel.trim() &&
          field('captureFolder', 'Save the workload in', {
            placeholder: host === undefined ? folder : app.startup.workingFolder,
            browse: 'folder',
          })}
      </form>
    </Dialog>
  );
}
