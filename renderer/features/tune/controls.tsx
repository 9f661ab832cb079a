import { Play, RotateCcw, Square } from 'lucide-react';
import type { FormEvent, ReactNode } from 'react';
import { toFailure, type Failure } from '#core/base/errors.ts';
import { countOf } from '#core/base/units.ts';
import {
  DEFAULT_REPEATS,
  toGoOnFrom,
  type EarlierTuning,
  type Tuning,
} from '#core/studies/tune/model.ts';
import { kernelStepsIn } from '#core/workload/file/schema.ts';
import { Button } from '../../ui/components/button.tsx';
import { Field } from '../../ui/components/field.tsx';
import { Select, TextInput } from '../../ui/components/inputs.tsx';
import { app } from '../../model/app.ts';
import type { TuneFields } from '../../model/view-options.ts';
import { useModel } from '../../ui/host.ts';
import { fieldsOf, wishesIn } from './fields.ts';
import styles from './tune.module.css';

const LABELS: Record<Exclude<keyof TuneFields, 'kernel'>, [label: string, title: string]> = {
  values: [
    'Values',
    'NAME=A,B,... for each parameter or macro. Every combination is a configuration.',
  ],
  where: ['Where', 'Skip the configurations that fail this condition.'],
  flags: ['Flags', 'Build options such as -cl-mad-enable, each tried with and without.'],
  locals: ['Local sizes', 'Sizes such as 64 16x16 driver; “all” for the legal ones; or “keep”.'],
  budget: ['Seconds', 'Search for this long. A large space gets five minutes unless you say.'],
  trials: ['Trials', 'Search with at most this many configurations.'],
  repeat: ['Repeats', 'Timed runs of each configuration.'],
  tolerance: ['Tolerance', 'The relative error that an output may have, such as 1e-5.'],
};

interface ControlsProps {
  /** The tuning on screen, if it is of the open file. */
  tuning: Tuning | undefined;
  isCurrent: boolean;
  onRefusal(failure: Failure | null): void;
}

export function Controls({ tuning, isCurrent, onRefusal }: ControlsProps): ReactNode {
  const typed = useModel(() => app.views.tune.state.typed);
  const workload = useModel(() => app.workbench.state.workload?.document);
  const isRunning = useModel(() => app.activities.shown('tune')?.state.status === 'running');
  const canStart = useModel(() => app.workbench.state.path !== null && !app.activities.isMeasuring);
  const fields = { ...fieldsOf(tuning?.subject.space?.asked, workload), ...typed };
  const earlier = tuning && isCurrent ? toGoOnFrom(tuning) : undefined;
  const kernels = [...new Set(kernelStepsIn(workload?.steps ?? []).map(({ kernel }) => kernel))];
  const ownConditions = workload?.tune?.where?.length ?? 0;
  const change = (part: Partial<TuneFields>) =>
    app.views.tune.change({ typed: { ...typed, ...part } });

  function start(from: EarlierTuning | undefined): void {
    if (!canStart) return;
    try {
      const wishes = wishesIn(fields, workload);
      change(fields);
      app.notices.attempt(app.measure.tune({ ...wishes, earlier: from }));
      onRefusal(null);
    } catch (error) {
      onRefusal(toFailure(error));
    }
  }
  function submit(event: FormEvent): void {
    event.preventDefault();
    start(earlier);
  }
  const input = (name: keyof typeof LABELS, placeholder: string) => (
    <Field label={LABELS[name][0]} layout="inline">
      {(control) => (
        <TextInput
          {...control}
          mono
          title={LABELS[name][1]}
          placeholder={placeholder}
          className={styles[name]}
          value={fields[name]}
          onChange={(text) => change({ [name]: text })}
        />
      )}
    </Field>
  );

  return (
    <form aria-label="Tuning" className={styles.controls} onSubmit={submit}>
      <div>
        {input('values', `such as ${workload ? 'tile=16,32 work=1,2,4' : 'TILE=16,32 WORK=1,2,4'}`)}
        {isRunning ? (
          <Button key="stop" icon={Square} onClick={() => app.activities.shown('tune')?.stop()}>
            Stop tuning
          </Button>
        ) : (
          <Button key="start" type="submit" icon={Play} disabled={!canStart}>
            {earlier ? 'Continue tuning' : 'Start tuning'}
          </Button>
        )}
        {earlier && !isRunning && (
          <Button icon={RotateCcw} disabled={!canStart} onClick={() => start(undefined)}>
            Start over
          </Button>
        )}
      </div>
      <div>
        {input(
          'where',
          ownConditions > 0
            ? `the workload’s ${countOf(ownConditions, 'condition')}`
            : 'no condition',
        )}
        {input('flags', 'options to try')}
        {input('locals', 'automatic')}
        {kernels.length > 1 && (
          <Field label="Time" layout="inline">
            {(control) => (
              <Select
                {...control}
                title="Automatic: all kernels where parameters are swept, and otherwise the slowest"
                value={fields.kernel}
                options={[
                  { value: '', label: 'automatic' },
                  ...kernels.map((value) => ({ value, label: value })),
                ]}
                onChange={(kernel) => change({ kernel })}
              />
            )}
          </Field>
        )}
        {input('budget', 'auto')}
        {input('trials', 'all')}
        {input('repeat', String(DEFAULT_REPEATS))}
        {input('tolerance', '0')}
      </div>
    </form>
  );
}
