import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatDuration } from '#core/base/units.ts';
import {
  identityOf,
  inexactTrials,
  isImprovement,
  type Trial,
  type Tuning,
} from '#core/studies/tune/model.ts';
import { describeConfiguration, describeError, describeGain } from '#core/studies/tune/wording.ts';
import { Banner } from '../../ui/components/banner.tsx';
import { Button } from '../../ui/components/button.tsx';
import { app } from '../../model/app.ts';
import type { TuningActivity } from '../../model/activities/tuning.ts';
import styles from './tune.module.css';

interface VerdictProps {
  activity: TuningActivity;
  tuning: Tuning;
  canApply: boolean;
}

/** The best, and beside it any faster one that a flag made inexact. */
export function Verdict({ activity, tuning, canApply }: VerdictProps): ReactNode {
  const { subject, best, gain, inexact } = tuning;
  const apply = (trial: Trial, label: string, variant?: 'primary') => (
    <Button
      variant={variant}
      icon={Check}
      disabled={!canApply}
      onClick={() => app.measure.applyTrial(activity, trial)}
    >
      {label}
    </Button>
  );
  if (!best) {
    return (
      <Banner tone="warning" title="No configuration has run and given the right output.">
        <p>Choose one below to see why. Where only rounding differs, give a tolerance.</p>
      </Banner>
    );
  }
  const isBetter = isImprovement(tuning);
  const times = `${formatDuration(best.medianNs)}; was ${formatDuration(subject.medianNs)}`;
  const headline = !isBetter
    ? 'Nothing clearly beat what you had'
    : gain
      ? 'The best'
      : 'The best so far';
  return (
    <section aria-label="Verdict" className={styles.verdict}>
      <Banner
        tone={isBetter && gain?.verdict === 'faster' ? 'success' : 'info'}
        title={`${headline}: ${times}${gain ? `, ${describeGain(gain)}` : ''}`}
        actions={isBetter && apply(best, 'Apply best', 'primary')}
      >
        <p>{describeConfiguration(best)}</p>
      </Banner>
      {inexact && (
        <Banner
          tone="warning"
          title={`With ${inexact.trial.flags.join(' ')}: ${formatDuration(inexact.trial.medianNs)}, ${describeGain(inexact.gain)}`}
          actions={apply(inexact.trial, 'Apply anyway')}
        >
          <p>It did not win, because {describeError(inexact.trial.error)}.</p>
        </Banner>
      )}
    </section>
  );
}

/** The trial that the user picked in a chart or the table. */
export function Choice({
  activity,
  tuning,
  canApply,
  trial,
}: VerdictProps & { trial: Trial }): ReactNode {
  const isInexact = inexactTrials(tuning.trials).some(
    (each) => identityOf(each) === identityOf(trial),
  );
  const range = `${formatDuration(trial.minNs)} to ${formatDuration(trial.maxNs)}`;
  return (
    <div className={styles.choice}>
      <p role="status">
        <strong>{describeConfiguration(trial)}</strong>
        <span>{trial.problem ?? `${formatDuration(trial.medianNs)} (${range})`}</span>
      </p>
      <Button
        icon={Check}
        disabled={!canApply || (trial.status !== 'ok' && !isInexact)}
        onClick={() => app.measure.applyTrial(activity, trial)}
      >
        {isInexact ? 'Apply anyway' : 'Apply'}
      </Button>
    </div>
  );
}
