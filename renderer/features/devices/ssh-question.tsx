import { useId, useState, type ReactNode } from 'react';
import { Button } from '../../ui/components/button.tsx';
import { Dialog } from '../../ui/components/dialog.tsx';
import { TextInput } from '../../ui/components/inputs.tsx';
import { app } from '../../model/app.ts';
import type { OpenQuestion } from '../../model/workbench/machines.ts';
import styles from './machines.module.css';

/** ssh's own words, since only they name the key or give the fingerprint. */
export default function SshQuestion({ asked }: { asked: OpenQuestion }): ReactNode {
  const { kind, text } = asked.question;
  const [secret, setSecret] = useState('');
  const [formId, textId] = [useId(), useId()];
  const answer = (given: string | null) => app.notices.attempt(app.machines.answer(asked, given));
  return (
    <Dialog
      open
      title={`Connecting to ${asked.destination}`}
      description={kind === 'secret' ? 'Your answer goes to ssh, and is not kept.' : undefined}
      width={560}
      onClose={() => answer(null)}
      actions={
        <>
          <Button onClick={() => answer(null)}>Cancel</Button>
          {kind !== 'notice' && (
            <Button variant="primary" type="submit" form={formId}>
              {kind === 'secret' ? 'Continue' : 'Yes'}
            </Button>
          )}
        </>
      }
    >
      <form
        id={formId}
        className={styles.form}
        onSubmit={(event) => {
          event.preventDefault();
          answer(kind === 'secret' ? secret : 'yes');
        }}
      >
        <p id={textId} className={styles.question}>
          {text.replace(' (yes/no/[fingerprint])', '').trim()}
        </p>
        {kind === 'secret' && (
          <TextInput type="password" aria-labelledby={textId} value={secret} onChange={setSecret} />
        )}
      </form>
    </Dialog>
  );
}
