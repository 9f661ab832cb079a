import type { ReactNode } from 'react';
import { formatCount, formatDuration } from '#core/base/units.ts';
import { ORDER_ONLY } from '#core/studies/work-groups/clocks.ts';
import { globalIdsOf, groupIdOf } from '#core/analysis/work-groups/geometry.ts';
import { nameOfGroup, type MeasuredLaunch } from '#core/analysis/work-groups/launch.ts';
import { AXIS_NAMES } from '#core/studies/work-groups/map-layout.ts';
import { productOf } from '#core/workload/file/sizes.ts';
import type { CsvRows } from '../../ui/charts/export-chart.ts';
import { Facts } from '../../ui/components/layout.tsx';
import { quantityOf } from './coloring.ts';

export function GroupFacts({
  launch,
  group,
}: {
  launch: MeasuredLaunch;
  group: number;
}): ReactNode {
  const { times, range, local } = launch;
  const ids = range && local && globalIdsOf(groupIdOf(group, times.shape), range, local);
  const spans = ids?.map(
    ([first, last], axis) => `${ids.length > 1 ? `${AXIS_NAMES[axis]} ` : ''}${first}–${last}`,
  );
  const start = quantityOf(times, 'start');
  return (
    <Facts
      items={[
        ['Group', nameOfGroup(launch, group)],
        spans && ['Global ids', spans.join(', ')],
        ids && ['Work-items', formatCount(productOf(ids.map(([first, last]) => last - first + 1)))],
        !Number.isNaN(times.duration[group]) && ['Duration', formatDuration(times.duration[group])],
        !Number.isNaN(start.values[group]) && [start.title, start.format(start.values[group])],
        times.unit && ['Compute unit', times.unit[group]],
      ]}
    />
  );
}

export function* groupsCsv({ times }: MeasuredLaunch): CsvRows {
  const start = times.clock === ORDER_ONLY ? 'start_rank' : 'start_ns';
  yield ['x', 'y', 'z', start, 'duration_ns', 'compute_unit'];
  for (let group = 0; group < times.start.length; group++) {
    const unit = times.unit?.[group] ?? null;
    yield [...groupIdOf(group, times.shape), times.start[group], times.duration[group], unit];
  }
}
