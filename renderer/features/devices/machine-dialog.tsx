import { useId, useState, type ReactNode } from 'react';
import { DESTINATION_RULE, isDestination } from '#core/protocol/machines.ts';
import { Button } from '../../ui/components/button.tsx';
import { Dialog } from '../../ui/components/dialog.tsx';
import { Field } from '../../ui/components/field.tsx';
import { TextInput } from '../../ui/components/inputs.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import styles from './machines.module.css';

export default function MachineDialog({ onClose }: { onClose: () => void }): ReactNode {
  const editing = useModel(() => app.machines.state.editing);
  const [typed, setTyped] = useState(editing?.destination ?? '');
  const [prefix, setPrefix] = useState(editing?.prefix ?? '');
  const [error, setError] = useState<string>();
  const formId = useId();

  async function submit(): Promise<void> {
    // People paste the command that they log in with.
    const destination = typed.trim().replace(/^ssh\s+/, '');
    if (!isDestination(destination)) return setError(DESTINATION_RULE);
    if (!(await app.machines.save({ destination, prefix: prefix.trim() || undefined }))) return;
    onClose();
    app.layout.showView('devices');
    await app.devices.useMachine(destination);
  }

  return (
    <Dialog
      open
      title={editing ? `Change ${editing.destination}` : 'Add a machine'}
      description="Its devices then work like this computer’s. It needs sshd and a driver: clscope copies the rest into its cache folder."
      width={520}
      onClose={onClose}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" type="submit" form={formId} disabled={!typed.trim()}>
            Connect
          </Button>
        </>
      }
    >
      <form
        id={formId}
        className={styles.form}
        onSubmit={(event) => {
          event.preventDefault();
          app.notices.attempt(submit());
        }}
      >
        <Field
          label="Destination"
          hint="As you give it to ssh. Your own configuration, keys and jump hosts apply."
          error={error}
        >
          {(control) => (
            <TextInput
              {...control}
              mono
              disabled={editing !== null}
              placeholder="gpu-box, or me@gpu-box"
              value={typed}
              onChange={(text) => {
                setTyped(text);
                setError(undefined);
              }}
            />
          )}
        </Field>
        <Field
          label="Prefix"
          hint="For a login node: a command that hands the work on, such as srun --gpus=1."
        >
          {(control) => (
            <TextInput {...control} mono placeholder="None" value={prefix} onChange={setPrefix} />
          )}
        </Field>
      </form>
    </Dialog>
  );
}
