import { SlidersHorizontal } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import type { Failure } from '#core/base/errors.ts';
import { factorsOf } from '#core/studies/tune/factors.ts';
import type { Tuning } from '#core/studies/tune/model.ts';
import { describeConfiguration, describeCoverage } from '#core/studies/tune/wording.ts';
import { Banner, FailureBanner, StaleBanner } from '../../ui/components/banner.tsx';
import { Button } from '../../ui/components/button.tsx';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { app } from '../../model/app.ts';
import { WAITING } from '../../model/activities/activity.ts';
import { describeMeasured } from '../../model/activities/caption.ts';
import type { TuningActivity } from '../../model/activities/tuning.ts';
import { useModel, useModelParts } from '../../ui/host.ts';
import { Controls } from './controls.tsx';
import { EffectsChart } from './effects-chart.tsx';
import { Ranking } from './ranking.tsx';
import { TrialMap } from './trial-map.tsx';
import { Choice, Verdict } from './verdict.tsx';
import styles from './tune.module.css';

interface ResultsProps {
  activity: TuningActivity;
  tuning: Tuning;
  canApply: boolean;
}

function Results(props: ResultsProps): ReactNode {
  const { activity, tuning } = props;
  const selected = useModel(() => activity.state.selected);
  const isBusy = useModel(() => activity.state.progress !== null);
  const measured = useModel(() => describeMeasured(activity));
  const factors = useMemo(() => factorsOf(tuning), [tuning]);
  const chosen = selected ?? tuning.best;
  const skipped = tuning.skipped.at(0);
  return (
    <>
      <Verdict {...props} />
      <div className={styles.body}>
        {factors.length > 0 && tuning.best && (
          <div className={styles.effects} tabIndex={0}>
            <EffectsChart {...{ activity, factors, chosen }} />
          </div>
        )}
        <div className={styles.results}>
          <div className={styles.map} tabIndex={0}>
            <TrialMap {...{ activity, tuning, factors, chosen }} />
          </div>
          <div className={styles.ranking}>
            <Ranking
              trials={tuning.trials}
              {...{ factors, chosen }}
              onSelect={(trial) => activity.select(trial)}
            />
          </div>
          {selected && <Choice {...props} trial={selected} />}
        </div>
      </div>
      <footer tabIndex={0}>
        <p>
          {describeCoverage(tuning)} · {measured}
        </p>
        {!isBusy &&
          tuning.notes.map((note) => (
            <p key={note} className={styles.note}>
              {note}
            </p>
          ))}
        {skipped && (
          <p>
            {tuning.skipped.length > 1 ? 'Not run, among others' : 'Not run'}:{' '}
            {describeConfiguration(skipped)}. {skipped.problem}
          </p>
        )}
      </footer>
    </>
  );
}

export default function TuningView(): ReactNode {
  const hasTarget = useModel(() => app.workbench.state.path !== null);
  const activity = useModel(() => app.activities.shown('tune'));
  const { tuning, progress, provenance, failure: fault } = useModel(() => activity?.state) ?? {};
  const changes = useModelParts(() => activity && app.measure.changesSince(activity));
  const [refusal, setRefusal] = useState<Failure | null>(null);
  const failure = refusal ?? (fault?.kind === 'cancelled' ? null : fault);
  if (!hasTarget && !activity) {
    return (
      <EmptyState icon={SlidersHorizontal} title="Nothing to tune">
        Open a kernel or a sample to find its fastest parameters, flags and local size.
      </EmptyState>
    );
  }
  const isCurrent = changes?.length === 0;
  const hasResults = activity && tuning && tuning.trials.length > 0;
  const noneRuns = !hasResults && !progress ? tuning?.skipped.at(0) : undefined;
  return (
    <div className={styles.view}>
      {hasTarget && (
        <Controls
          tuning={(changes && tuning) ?? undefined}
          isCurrent={isCurrent}
          onRefusal={setRefusal}
        />
      )}
      {failure && <FailureBanner failure={failure} />}
      <StaleBanner changes={changes} />
      {provenance && !changes && (
        <Banner
          tone="info"
          title="This tuning is of a file that is not open."
          actions={
            <Button
              onClick={() => app.notices.attempt(app.workbench.open(provenance.path, 'tuning'))}
            >
              Open it
            </Button>
          }
        />
      )}
      {hasResults && <Results activity={activity} tuning={tuning} canApply={isCurrent} />}
      {!hasResults && progress && (
        <EmptyState busy title={progress.label}>
          {progress.label === WAITING &&
            'Measurements and builds take turns, so that none disturbs another.'}
        </EmptyState>
      )}
      {noneRuns && (
        <EmptyState title="None of these configurations can run on this device">
          {noneRuns.problem}
        </EmptyState>
      )}
      {!hasResults && !progress && !failure && !noneRuns && (
        <EmptyState icon={SlidersHorizontal} title="Which configuration is fastest?">
          Give values for parameters or macros, or leave them empty to try the local sizes and the
          math flags. Every output is checked, and a large space is searched.
        </EmptyState>
      )}
    </div>
  );
}
