import { Check } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { formatDuration } from '#core/base/units.ts';
import {
  describeConfiguration,
  describeGain,
  isImprovement,
  rankTrials,
  type Tuning,
  type Trial,
} from '#core/studies/tune/model.ts';
import { Button } from '../../ui/components/button.tsx';
import { Badge } from '../../ui/components/layout.tsx';
import { Table, type Column } from '../../ui/components/table.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import type { TuningActivity } from '../../model/activities/tuning.ts';
import styles from './tune.module.css';

const COLUMNS: Column<Trial>[] = [
  {
    title: 'Configuration',
    render: (trial) => (
      <span title={describeConfiguration(trial)}>{describeConfiguration(trial)}</span>
    ),
  },
  {
    title: 'Median',
    numeric: true,
    width: 72,
    render: ({ status, medianNs, problem }) =>
      status === 'ok' ? (
        formatDuration(medianNs)
      ) : (
        <Badge tone={status === 'wrong' ? 'warning' : 'danger'} title={problem ?? undefined}>
          {status}
        </Badge>
      ),
  },
];

interface RankingProps {
  activity: TuningActivity;
  tuning: Tuning;
  canApply: boolean;
}

export function Ranking({ activity, tuning, canApply }: RankingProps): ReactNode {
  const { subject, trials } = tuning;
  const selected = useModel(() => activity.state.selected);
  const rows = useMemo(
    () => [...rankTrials(trials), ...trials.filter(({ status }) => status !== 'ok')],
    [trials],
  );
  const chosen = selected ?? rows[0];
  const isBest = chosen === rows[0] && chosen.status === 'ok';
  const against = `${formatDuration(chosen.medianNs)}; was ${formatDuration(subject.medianNs)}`;
  const isNoBetter = isBest && !isImprovement(tuning);
  return (
    <div className={styles.ranking}>
      <div className={styles.choice}>
        <p role="status">
          <strong>{describeConfiguration(chosen)}</strong>
          <span>
            {chosen.problem ??
              (isBest && tuning.gain
                ? `${describeGain(tuning.gain)}; was ${formatDuration(subject.medianNs)}`
                : against)}
          </span>
          {isNoBetter && <span>Nothing clearly beat what you had.</span>}
        </p>
        {!isNoBetter && (
          <Button
            variant="primary"
            icon={Check}
            disabled={!canApply || chosen.status !== 'ok'}
            onClick={() => app.measure.applyTrial(activity, chosen)}
          >
            {isBest ? 'Apply best' : 'Apply'}
          </Button>
        )}
      </div>
      <Table
        label="Configurations, fastest first"
        rows={rows}
        columns={COLUMNS}
        isSelected={(trial) => trial === chosen}
        onSelect={(trial) => activity.select(trial)}
      />
    </div>
  );
}
