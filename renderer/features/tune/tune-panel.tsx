import { Play, SlidersHorizontal, Square } from 'lucide-react';
import type { FormEvent, ReactNode } from 'react';
import { DEFAULT_REPEATS } from '#core/studies/tune/model.ts';
import { Banner, FailureBanner } from '../../ui/components/banner.tsx';
import { Button } from '../../ui/components/button.tsx';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { Field } from '../../ui/components/field.tsx';
import { Select, TextInput } from '../../ui/components/inputs.tsx';
import { Progress } from '../../ui/components/progress.tsx';
import { useIsRunning } from '../../model/activities/runs.ts';
import { useWorkbench } from '../../model/workbench/workbench.ts';
import { Ranking } from './ranking.tsx';
import { TrialMap } from './trial-map.tsx';
import { editFields, tune, useTune } from './tune-state.ts';
import styles from './tune.module.css';

const TEXT_FIELDS = [
  { name: 'defines', label: '-D values', placeholder: 'A=8,16 B=0,1' },
  { name: 'repeat', label: 'Repeats', placeholder: String(DEFAULT_REPEATS) },
  { name: 'tolerance', label: 'Tolerance', placeholder: '0, or such as 1e-5' },
] as const;

function Controls(): ReactNode {
  const { fields, running, subject } = useTune();
  const isRunning = useIsRunning();
  function submit(event: FormEvent): void {
    event.preventDefault();
    if (!running) void tune();
  }
  return (
    <form aria-label="Tuning" className={styles.controls} onSubmit={submit}>
      {subject && subject.kernels.length > 1 && (
        <Field label="Tune" layout="row">
          {(control) => (
            <Select
              {...control}
              value={fields.kernel || subject.kernel}
              options={subject.kernels.map((value) => ({ value, label: value }))}
              onChange={(kernel) => editFields({ kernel })}
            />
          )}
        </Field>
      )}
      {TEXT_FIELDS.map(({ name, label, placeholder }) => (
        <Field key={name} label={label} layout="row">
          {(control) => (
            <TextInput
              {...control}
              placeholder={placeholder}
              value={fields[name]}
              onChange={(text) => editFields({ [name]: text })}
            />
          )}
        </Field>
      ))}
      <div className={styles.actions}>
        {running ? (
          <Button key="stop" icon={Square} onClick={running.stop}>
            Stop tuning
          </Button>
        ) : (
          <Button key="start" type="submit" icon={Play} disabled={isRunning}>
            Start tuning
          </Button>
        )}
        {running && <Progress {...running.progress} />}
      </div>
    </form>
  );
}

export default function TunePanel(): ReactNode {
  const hasTarget = useWorkbench((state) => state.path !== null);
  const { running, subject, trials, tuning, failure } = useTune();
  if (!hasTarget) {
    return (
      <EmptyState icon={SlidersHorizontal} title="Nothing to tune">
        Open a kernel or a sample to find its best local size and -D values.
      </EmptyState>
    );
  }
  const hasResults = subject && trials.length > 0;
  return (
    <div className={styles.panel}>
      <Controls />
      <div className={styles.results}>
        {failure && (
          <FailureBanner failure={failure} onDismiss={() => useTune.setState({ failure: null })} />
        )}
        {tuning?.notes.map((note) => (
          <Banner key={note} tone="warning" title={note} />
        ))}
        {hasResults && <TrialMap subject={subject} trials={trials} />}
        {!hasResults && running && <EmptyState busy title="Timing the kernel as it is" />}
        {!hasResults && !running && !failure && (
          <EmptyState title="Which local size is fastest?">
            Tuning times the legal local sizes with each of the -D values, and checks every output.
          </EmptyState>
        )}
      </div>
      {hasResults && <Ranking subject={subject} trials={trials} />}
    </div>
  );
}
