import { useMemo, type ReactNode } from 'react';
import type { BufferPreview } from '#core/workload/file/preview.ts';
import { formatCount } from '#core/base/units.ts';
import type { Trace } from '#core/trace/model.ts';
import { ORDER_ONLY } from '#core/studies/work-groups/clocks.ts';
import { ORDER_ONLY_NOTE } from '#core/studies/work-groups/describe.ts';
import type { MeasuredLaunch } from '#core/analysis/work-groups/launch.ts';
import {
  AXIS_NAMES,
  layOutGroups,
  type Cut,
  type MapLayout,
} from '#core/studies/work-groups/map-layout.ts';
import type { GroupStudy } from '#core/studies/work-groups/study.ts';
import { ChartFrame } from '../../ui/charts/chart-frame.tsx';
import { Banner } from '../../ui/components/banner.tsx';
import { Bar, Section, Spacer } from '../../ui/components/layout.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import { useColoring } from './coloring.ts';
import { GroupFacts, groupsCsv } from './group-facts.tsx';
import { Heatmap } from './heatmap.tsx';
import { Histogram } from './histogram.tsx';
import { ColorControls, CutControls } from './map-controls.tsx';
import { OutputPicture } from './output-picture.tsx';
import { ScheduleChart } from './schedule-chart.tsx';
import { Figures, MethodFacts, SlowestGroups } from './side-facts.tsx';
import styles from './work-groups.module.css';

function describeLayout({ axes, columns }: MapLayout, cut: Cut | null): string {
  if (!axes) return `, folded into rows of ${formatCount(columns)}`;
  if (!cut) return '';
  const axis = AXIS_NAMES[cut.axis];
  return cut.at === null ? `, the largest along ${axis}` : `, at ${axis} = ${cut.at}`;
}

interface LaunchViewProps {
  trace: Trace;
  launch: MeasuredLaunch;
  study: GroupStudy;
  previews: readonly BufferPreview[];
  /** The two ends of the bar, and what goes under it. */
  chooser: ReactNode;
  actions: ReactNode;
  notices: ReactNode;
}

export function LaunchView(props: LaunchViewProps): ReactNode {
  const { trace, launch, study, previews, chooser, actions, notices } = props;
  const { times } = launch;
  const { summary, schedule, spreads } = study;
  const coloring = useColoring(times, study);
  const cut = useModel(() => app.views.workGroups.state.cut) ?? study.firstCut;
  const group = useModel(() => app.views.workGroups.state.group);
  const layout = useMemo(
    () => layOutGroups(times.shape, cut, coloring.values),
    [times.shape, cut, coloring.values],
  );
  const isSolid = times.shape[2] > 1;
  return (
    <div className={styles.view}>
      <Bar>
        {chooser}
        <ColorControls times={times} study={study} measure={coloring.measure} />
        {isSolid && <CutControls shape={times.shape} cut={cut} />}
        <Spacer />
        {actions}
      </Bar>
      {notices}
      {times.clock === ORDER_ONLY && <Banner tone="info" title={ORDER_ONLY_NOTE} />}
      <div className={styles.body}>
        <div className={styles.charts}>
          <ChartFrame
            title={`Work-groups of ${launch.name}`}
            note={coloring.title + describeLayout(layout, isSolid ? cut : null)}
            className={styles.heatmap}
            isMain
            csv={() => groupsCsv(launch)}
          >
            {(size) => <Heatmap launch={launch} layout={layout} coloring={coloring} {...size} />}
          </ChartFrame>
          {schedule && summary && (
            <ScheduleChart
              launch={launch}
              schedule={schedule}
              coloring={coloring}
              summary={summary}
            />
          )}
        </div>
        <aside aria-label="About these work-groups" className={styles.side}>
          <Figures {...study} />
          {spreads.duration && (
            <Histogram kernel={launch.name} spread={spreads.duration} coloring={coloring} />
          )}
          <OutputPicture trace={trace} launch={launch} previews={previews} />
          {summary && <SlowestGroups launch={launch} summary={summary} />}
          {group !== null && (
            <Section title="Selected group">
              <GroupFacts launch={launch} group={group} />
            </Section>
          )}
          <MethodFacts launch={launch} />
        </aside>
      </div>
    </div>
  );
}
