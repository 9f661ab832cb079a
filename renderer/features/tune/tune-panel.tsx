import { Play, SlidersHorizontal, Square } from 'lucide-react';
import { useState, type FormEvent, type ReactNode } from 'react';
import { inputError, toFailure, type Failure } from '#core/base/errors.ts';
import { parseDefines } from '#core/studies/tune/space.ts';
import { DEFAULT_REPEATS, type Subject } from '#core/studies/tune/model.ts';
import { parseRepeats } from '#core/workload/form/target.ts';
import { MAX_REPEATS } from '#core/protocol/jobs/tune.ts';
import { Banner, FailureBanner, StaleBanner } from '../../ui/components/banner.tsx';
import { Button } from '../../ui/components/button.tsx';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { Field } from '../../ui/components/field.tsx';
import { Select, TextInput } from '../../ui/components/inputs.tsx';
import { app } from '../../model/app.ts';
import { WAITING } from '../../model/activities/activity.ts';
import { describeMeasured } from '../../model/activities/caption.ts';
import { useModel, useModelParts } from '../../ui/host.ts';
import { Ranking } from './ranking.tsx';
import { TrialMap } from './trial-map.tsx';
import styles from './tune.module.css';

const TEXT_FIELDS = [
  { name: 'defines', label: '-D values', placeholder: 'A=8,16 B=0,1' },
  { name: 'repeat', label: 'Repeats', placeholder: String(DEFAULT_REPEATS) },
  { name: 'tolerance', label: 'Tolerance', placeholder: '0 or 1e-5' },
] as const;

function toleranceIn(text: string): number | undefined {
  if (text.trim() === '') return undefined;
  if (Number.isFinite(Number(text)) && Number(text) >= 0) return Number(text);
  throw inputError('The tolerance must be a number such as 1e-5.');
}

function tune(): Promise<void> {
  const { kernel, defines, repeat, tolerance } = app.views.tune.state;
  return app.measure.tune({
    kernel: kernel || undefined,
    defines: parseDefines(defines.replace(/\s*([=,])\s*/g, '$1').match(/(?:-D\s*)?\S+/g) ?? []),
    repeat: parseRepeats(repeat, MAX_REPEATS),
    tolerance: toleranceIn(tolerance),
  });
}

interface ControlsProps {
  /** The last tuning of the open file. */
  subject: Subject | undefined;
  onRefusal(failure: Failure | null): void;
}

function Controls({ subject, onRefusal }: ControlsProps): ReactNode {
  const fields = useModel(() => app.views.tune.state);
  const progress = useModel(() => app.activities.shown('tune')?.state.progress);
  const canStart = useModel(() => app.workbench.state.path !== null && !app.activities.isMeasuring);
  function submit(event: FormEvent): void {
    event.preventDefault();
    if (!canStart) return;
    try {
      app.notices.attempt(tune());
      onRefusal(null);
    } catch (error) {
      onRefusal(toFailure(error));
    }
  }
  return (
    <form aria-label="Tuning" className={styles.controls} onSubmit={submit}>
      {subject && subject.kernels.length > 1 && (
        <Field label="Tune" layout="inline">
          {(control) => (
            <Select
              {...control}
              value={fields.kernel || subject.kernel}
              options={subject.kernels.map((value) => ({ value, label: value }))}
              onChange={(kernel) => app.views.tune.change({ kernel })}
            />
          )}
        </Field>
      )}
      {TEXT_FIELDS.map(({ name, label, placeholder }) => (
        <Field key={name} label={label} layout="inline">
          {(control) => (
            <TextInput
              {...control}
              placeholder={placeholder}
              className={styles[name]}
              value={fields[name]}
              onChange={(text) => app.views.tune.change({ [name]: text })}
            />
          )}
        </Field>
      ))}
      <div className={styles.actions}>
        {progress ? (
          <Button key="stop" icon={Square} onClick={() => app.activities.shown('tune')?.stop()}>
            Stop tuning
          </Button>
        ) : (
          <Button key="start" type="submit" icon={Play} disabled={!canStart}>
            Start tuning
          </Button>
        )}
      </div>
    </form>
  );
}

export default function TunePanel(): ReactNode {
  const hasTarget = useModel(() => app.workbench.state.path !== null);
  const activity = useModel(() => app.activities.shown('tune'));
  const { tuning, progress, provenance, failure: fault } = useModel(() => activity?.state) ?? {};
  const changes = useModelParts(() => activity && app.measure.changesSince(activity));
  const subject = useModel(() => activity && describeMeasured(activity));
  const [refusal, setRefusal] = useState<Failure | null>(null);
  const failure = refusal ?? (fault?.kind === 'cancelled' ? null : fault);
  if (!hasTarget && !activity) {
    return (
      <EmptyState icon={SlidersHorizontal} title="Nothing to tune">
        Open a kernel or a sample to find its best local size and -D values.
      </EmptyState>
    );
  }
  const hasResults = activity && tuning && tuning.trials.length > 0;
  return (
    <div className={styles.panel}>
      <Controls subject={changes ? tuning?.subject : undefined} onRefusal={setRefusal} />
      {failure && <FailureBanner failure={failure} />}
      <StaleBanner changes={changes} />
      {provenance && !changes && (
        <Banner
          tone="info"
          title="This tuning is of a file that is not open."
          actions={
            <Button
              onClick={() =>
                app.notices.attempt(app.workbench.open(provenance.path, app.layout.state.view))
              }
            >
              Open it
            </Button>
          }
        />
      )}
      {hasResults && (
        <div className={styles.body}>
          <div className={styles.results} tabIndex={0}>
            <TrialMap activity={activity} subject={tuning.subject} trials={tuning.trials} />
            <footer>
              {!progress &&
                tuning.notes.map((note) => (
                  <p key={note} className={styles.note}>
                    {note}
                  </p>
                ))}
              <p>{subject}</p>
            </footer>
          </div>
          <Ranking activity={activity} tuning={tuning} canApply={changes?.length === 0} />
        </div>
      )}
      {!hasResults && progress && (
        <EmptyState busy title={progress.label}>
          {progress.label === WAITING &&
            'Measurements and builds take turns, so that none disturbs another.'}
        </EmptyState>
      )}
      {!hasResults && !progress && !failure && (
        <EmptyState title="Which local size is fastest?">
          Tuning times the legal local sizes with each of the -D values, and checks every output.
        </EmptyState>
      )}
    </div>
  );
}
