import { FolderOpen } from 'lucide-react';
import { Fragment, useState, type ReactNode } from 'react';
import { extensionsOf } from '#core/base/file-kinds.ts';
import { formatDuration } from '#core/base/units.ts';
import { Button } from '../../ui/components/button.tsx';
import { Dialog } from '../../ui/components/dialog.tsx';
import { Checkbox } from '../../ui/components/inputs.tsx';
import { Badge } from '../../ui/components/layout.tsx';
import { app } from '../../model/app.ts';
import { useModelParts } from '../../ui/host.ts';
import type { Run } from '../../model/activities/run.ts';
import styles from './compare.module.css';

const when = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

function hasTimes({ state: { status, elapsedNs } }: Run): boolean {
  return status !== 'running' && elapsedNs !== null;
}

export function RunsDialog({ onClose }: { onClose(): void }): ReactNode {
  const runs = useModelParts(() => app.activities.ofKind('trace').filter(hasTimes));
  // Before and after an edit is the usual question, so the last two are ticked, older first.
  const [ticked, setTicked] = useState(() =>
    runs
      .slice(0, 2)
      .map(({ id }) => id)
      .reverse(),
  );
  const chosen = ticked.filter((id) => runs.some((run) => run.id === id));

  async function addFiles(): Promise<void> {
    const filters = [{ name: 'Traces', extensions: extensionsOf('json') }];
    for (const path of await app.api.chooseFiles({ title: 'Add traces', kind: 'files', filters })) {
      const run = await app.activities.open(path);
      if (run) setTicked((ids) => [...ids, run.id]);
    }
  }

  function start(): void {
    onClose();
    app.notices.attempt(
      app.activities.compareRuns(chosen.flatMap((id) => runs.filter((run) => run.id === id))),
    );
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
          <Button icon={FolderOpen} onClick={() => app.notices.attempt(addFiles())}>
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
        {runs.map(({ state: { id, title, createdAt, elapsedNs } }) => (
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
