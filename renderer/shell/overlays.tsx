import { useEffect, useState, type ReactNode } from 'react';
import { Banner } from '../ui/components/banner.tsx';
import { Button } from '../ui/components/button.tsx';
import { onDemand } from '../ui/components/on-demand.tsx';
import { app } from '../model/app.ts';
import { useModel } from '../ui/host.ts';
import type { Notice } from '../model/base/notices.ts';
import styles from './overlays.module.css';

const DIALOGS = {
  keys: onDemand(() => import('./key-list.tsx')),
  record: onDemand(() => import('../features/record/record-dialog.tsx')),
  machine: onDemand(() => import('../features/devices/machine-dialog.tsx')),
};

const SshQuestion = onDemand(() => import('../features/devices/ssh-question.tsx'));

const TONES = {
  problem: 'danger',
  warning: 'warning',
  success: 'success',
  progress: 'info',
} as const;

function NoticeBanner({ id, tone, message, hint, action }: Notice): ReactNode {
  return (
    <Banner
      tone={TONES[tone]}
      title={message}
      onDismiss={tone === 'progress' ? undefined : () => app.notices.dismiss(id)}
      actions={
        action && (
          <Button
            onClick={() => {
              app.notices.dismiss(id);
              action.run();
            }}
          >
            {action.label}
          </Button>
        )
      }
    >
      {hint && <p>{hint}</p>}
    </Banner>
  );
}

/** The preload script takes the drop itself, so this shows only where it can land. */
function DropTarget(): ReactNode {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    const onDragOver = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setOver(true);
    };
    window.addEventListener('dragover', onDragOver, options);
    window.addEventListener('dragleave', (event) => event.relatedTarget ?? setOver(false), options);
    window.addEventListener('drop', () => setOver(false), options);
    return () => listening.abort();
  }, []);
  return (
    isOver && <div className={styles.drop}>Drop a kernel, a workload or a trace to open it</div>
  );
}

/** What floats above the workbench. */
export function Overlays(): ReactNode {
  const notices = useModel(() => app.notices.state.all);
  const shown = useModel(() => app.layout.state.dialog);
  const asked = useModel(() => app.machines.state.questions.at(0));
  const Dialog = shown && DIALOGS[shown];
  return (
    <>
      <section aria-label="Notices" aria-live="polite" className={styles.notices}>
        {notices.map((notice) => (
          <NoticeBanner key={notice.id} {...notice} />
        ))}
      </section>
      {Dialog && <Dialog onClose={() => app.layout.showDialog(null)} />}
      {asked && <SshQuestion key={asked.id} asked={asked} />}
      <DropTarget />
    </>
  );
}
