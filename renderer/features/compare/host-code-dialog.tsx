import { Check, Copy } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '../../ui/components/button.tsx';
import { Dialog } from '../../ui/components/dialog.tsx';
import { app } from '../../model/app.ts';
import styles from './compare.module.css';

interface HostCodeProps {
  name: string;
  code: string;
  onClose(): void;
}

export function HostCodeDialog({ name, code, onClose }: HostCodeProps): ReactNode {
  const [copied, setCopied] = useState(false);
  const copy = (): void =>
    void app.api.copyText({ text: code }).then(() => setCopied(true), app.notices.reportError);
  return (
    <Dialog
      open
      width={900}
      title={`Host code for ${name}`}
      description="The queues and the enqueue sequence that were timed, in C. Fill in struct resources with your own objects."
      onClose={onClose}
      actions={
        <Button variant="primary" icon={copied ? Check : Copy} onClick={copy}>
          {copied ? 'Copied' : 'Copy'}
        </Button>
      }
    >
      <pre tabIndex={0} className={styles.code}>
        {code}
      </pre>
    </Dialog>
  );
}
