import { useMemo } from 'react';
import { formatCount, formatDuration } from '#core/base/units.ts';
import type { WorkGroupTimes } from '#core/trace/model.ts';
import { ORDER_ONLY } from '#core/studies/work-groups/clocks.ts';
import { shadeGroups, type Interval } from '#core/studies/work-groups/shades.ts';
import { MEASURES, type GroupStudy, type Measure } from '#core/studies/work-groups/study.ts';
import { useTheme } from '../../ui/styles/theme.ts';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import { paletteFor } from './shade-painter.ts';

export interface Quantity {
  title: string;
  values: Float64Array;
  format(value: number): string;
}

export function quantityOf(times: WorkGroupTimes, measure: Measure): Quantity {
  const whole = (value: number) => formatCount(Math.round(value));
  if (measure === 'unit') {
    return { title: 'Compute unit', values: times.unit ?? new Float64Array(), format: whole };
  }
  if (measure === 'duration') {
    return { title: 'Duration', values: times.duration, format: formatDuration };
  }
  return times.clock === ORDER_ONLY
    ? { title: 'Start order', values: times.start, format: whole }
    : { title: 'Start time', values: times.start, format: formatDuration };
}

/** How every group is coloured, on the map and in the schedule alike. */
export interface Coloring extends Quantity {
  measure: Measure;
  domain: Interval;
  /** Whether some groups lie below, and above, the domain. */
  clipped: [boolean, boolean];
  shades: Uint8Array;
  palette: Int32Array;
}

export function useColoring(times: WorkGroupTimes, { spreads }: GroupStudy): Coloring {
  const chosen = useModel(() => app.views.workGroups.state.measure);
  const clipOutliers = useModel(() => app.views.workGroups.state.clipOutliers);
  const filter = useModel(() => app.views.workGroups.state.filter);
  const theme = useTheme();
  return useMemo(() => {
    const measure = [chosen, ...MEASURES].find((each) => spreads[each]) ?? 'duration';
    const quantity = quantityOf(times, measure);
    const whole = spreads[measure]?.whole ?? [0, 0];
    const domain =
      clipOutliers && measure === 'duration' ? (spreads.duration?.clipped ?? whole) : whole;
    const byDuration = filter && { values: times.duration, within: filter };
    return {
      ...quantity,
      measure,
      domain,
      clipped: [domain[0] > whole[0], domain[1] < whole[1]],
      shades: shadeGroups(quantity.values, domain, byDuration),
      palette: paletteFor(theme),
    };
  }, [times, spreads, chosen, clipOutliers, filter, theme]);
}
