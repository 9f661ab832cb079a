import { Check } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { formatDuration } from '#core/base/units.ts';
import {
  describeConfiguration,
  describeGain,
  rankTrials,
  type Subject,
  type Trial,
} from '#core/studies/tune/model.ts';
import { Button } from '../../ui/components/button.tsx';
import { Badge } from '../../ui/components/layout.tsx';
import { Table, type Column } from '../../ui/components/table.tsx';
import { applyTrial } from './apply-trial.ts';
import { useTune } from './tune-state.ts';
import styles from './tune.module.css';

const COLUMNS: Column<Trial>[] = [
  { title: 'Configuration', render: describeConfiguration },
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

export function Ranking({ subject, trials }: { subject: Subject; trials: Trial[] }): ReactNode {
  const { selected, tuning } = useTune();
  const rows = useMemo(
    () => [...rankTrials(trials), ...trials.filter(({ status }) => status !== 'ok')],
    [trials],
  );
  const chosen = selected ?? rows[0];
  const isBest = chosen === rows[0] && chosen.status === 'ok';
  const against = `${formatDuration(chosen.medianNs)}; was ${formatDuration(subject.medianNs)}`;
  return (
    <div className={styles.ranking}>
      <div className={styles.choice}>
        <p role="status">
          <strong>{describeConfiguration(chosen)}</strong>
          <span>
            {chosen.problem ??
              (isBest && tuning?.gain
                ? `${describeGain(tuning.gain)}; was ${formatDuration(subject.medianNs)}`
                : against)}
          </span>
        </p>
        <Button
          variant="primary"
          icon={Check}
          disabled={chosen.status !== 'ok'}
          onClick={() => applyTrial(subject, chosen)}
        >
          {isBest ? 'Apply best' : 'Apply'}
        </Button>
      </div>
      <Table
        label="Configurations, fastest first"
        rows={rows}
        columns={COLUMNS}
        isSelected={(trial) => trial === chosen}
        onSelect={(trial) => useTune.setState({ selected: trial })}
      />
    </div>
  );
}
