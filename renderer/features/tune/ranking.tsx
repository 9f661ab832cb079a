import { useMemo, type ReactNode } from 'react';
import { formatDuration } from '#core/base/units.ts';
import type { Factor } from '#core/studies/tune/factors.ts';
import { identityOf, rankTrials, type Trial } from '#core/studies/tune/model.ts';
import { Badge } from '../../ui/components/layout.tsx';
import { Table, type Column } from '../../ui/components/table.tsx';
import { useTheme } from '../../ui/styles/theme.ts';
import { textWidth } from '../../ui/timeline/draw/fit-text.ts';

/** A cell's padding, and the arrow of a sorted heading. */
const ROOM_AROUND_TEXT = 24;

const TIME: Column<Trial> = {
  title: 'Median',
  numeric: true,
  width: 76,
  sortBy: ({ status, medianNs }) => (status === 'ok' ? medianNs : null),
  render: ({ status, medianNs, problem }) =>
    status === 'ok' ? (
      formatDuration(medianNs)
    ) : (
      <Badge tone={status === 'wrong' ? 'warning' : 'danger'} title={problem ?? undefined}>
        {status}
      </Badge>
    ),
};

interface RankingProps {
  trials: Trial[];
  factors: Factor[];
  chosen: Trial | null;
  onSelect(trial: Trial): void;
}

export function Ranking({ trials, factors, chosen, onSelect }: RankingProps): ReactNode {
  const { font } = useTheme();
  const rows = useMemo(
    () => [...rankTrials(trials), ...trials.filter(({ status }) => status !== 'ok')],
    [trials],
  );
  const columns = useMemo(
    () =>
      factors.map((factor): Column<Trial> => {
        const texts = [factor.name, ...factor.levels.map(({ label }) => label)];
        return {
          title: factor.name,
          numeric: true,
          width: Math.ceil(
            ROOM_AROUND_TEXT + Math.max(...texts.map((text) => textWidth(text, font))),
          ),
          render: (trial) => factor.labelOf(trial),
          sortBy: (trial) =>
            factor.levels.findIndex(({ label }) => label === factor.labelOf(trial)),
        };
      }),
    [factors, font],
  );
  const identity = chosen && identityOf(chosen);
  return (
    <Table
      label="Configurations, fastest first"
      rows={rows}
      columns={useMemo(() => [TIME, ...columns], [columns])}
      isSelected={(trial) => identityOf(trial) === identity}
      onSelect={onSelect}
    />
  );
}
