import { FolderOpen } from 'lucide-react';
import { Fragment, useState, type ReactNode } from 'react';
import { formatDuration } from '#core/base/units.ts';
import { Button } from '../../ui/components/button.tsx';
import { Dialog } from '../../ui/components/dialog.tsx';
import { Checkbox } from '../../ui/components/inputs.tsx';
import { Badge } from '../../ui/components/layout.tsx';
import { whileBusy } from '../../platform/busy.ts';
import { api } from '../../platform/api.ts';
import { openTrace } from '../../model/activities/open-files.ts';
import { reportError } from '../../model/base/notices.ts';
import { type Run, useRuns } from '../../model/activities/runs.ts';
import styles from './compare.module.css';
import { compareRuns } from './store.ts';

const when = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

function hasTimes({ status, elapsedNs }: Run): boolean {
  return status !== 'running' && elapsedNs !== null;
}

export function RunsDialog({ onClose }: { onClose(): void }): ReactNode {
  const runs = useRuns((state) => state.runs).filter(hasTimes);
  // Before and after an edit is the usual question, so the last two are ticked, older first.
  const [ticked, setTicked] = useState(() =>
    runs
      .slice(0, 2)
      .map(({ id }) => id)
      .reverse(),
  );
  const chosen = ticked.filter((id) => runs.some((run) => run.id === id));

  async function addFiles(): Promise<void> {
    const filters = [{ name: 'Traces', extensions: ['json', 'gz'] }];
    for (const path of await api.chooseFiles({ title: 'Add traces', kind: 'files', filters })) {
      const run = await openTrace(path);
      if (run) setTicked((ids) => [...ids, run.id]);
    }
  }

  function start(): void {
    onClose();
    void compareRuns(chosen);
  }

  return (
    <Dialog
      open
      width={620}
      title="Compare runs and traces"
      description="Tick two or more. The first that you tick is the baseline, and runs with repeats get an interval."
      onClose={onClose}
      actions={
        <>
          <Button icon={FolderOpen} onClick={() => void whileBusy(addFiles()).catch(reportError)}>
            Add trace files…
          </Button>
          <Button variant="primary" disabled={chosen.length < 2} onClick={start}>
            Compare
          </Button>
        </>
      }
    >
      {runs.length === 0 && <p>There are no runs yet. Run a kernel twice, or add saved traces.</p>}
      <div className={styles.runList}>
        {runs.map(({ id, title, createdAt, elapsedNs }) => (
          <Fragment key={id}>
            <Checkbox
              label={title}
              checked={chosen.includes(id)}
              onChange={(on) =>
                setTicked(on ? [...chosen, id] : chosen.filter((other) => other !== id))
              }
            />
            <span>{id === chosen[0] && <Badge>baseline</Badge>}</span>
            <span>{formatDuration(elapsedNs)}</span>
            <span>{when.format(createdAt)}</span>
          </Fragment>
        ))}
      </div>
    </Dialog>
  );
}
