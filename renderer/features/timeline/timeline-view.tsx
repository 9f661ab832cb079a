import { ChartGantt } from 'lucide-react';
import { useContext, useMemo, useRef, type ReactNode } from 'react';
import { usePictureExport } from '../../ui/charts/use-picture-export.ts';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { Bar } from '../../ui/components/layout.tsx';
import { Legend } from '../../ui/components/legend.tsx';
import type { Selection } from '../../ui/timeline/scene/selection.ts';
import { useTheme } from '../../ui/styles/theme.ts';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import { isBusy } from '../../model/activities/activity.ts';
import type { RunState } from '../../model/activities/run.ts';
import type { AnalysedTrace } from '../../platform/worker/tasks.ts';
import type { Viewport } from '../../ui/timeline/scene/viewport.ts';
import { LayerToggles, MOST_STAGED_COMMANDS, ViewButtons } from './controls.tsx';
import { exportPicture } from '../../ui/timeline/export-picture.ts';
import { useKeyActions } from '../../ui/timeline/keys.ts';
import { timelineLegendItems } from '../../ui/timeline/legend.tsx';
import { NameColorsContext } from '../../ui/timeline/name-colors.ts';
import { Minimap } from './minimap.tsx';
import { NAVIGATION, WITH_A_SELECTION } from './navigation.ts';
import type { Frame } from '../../ui/timeline/scene/scene.ts';
import { SearchBox, useSearch } from './search-box.tsx';
import { Summary, summaryOf } from './summary.tsx';
import { Timeline } from '../../ui/timeline/timeline.tsx';
import styles from './view.module.css';

export default function TimelineView(): ReactNode {
  const run = useModel(() => app.run?.state ?? null);
  const viewport = useModel(() => app.run?.viewport);
  if (
    !viewport ||
    !run?.trace ||
    !run.index ||
    run.trace.commands.count + run.trace.hostCalls.count === 0
  ) {
    return <NoTimeline run={run} />;
  }
  const { id, title, trace, index, analysis } = run;
  return <RunTimeline key={id} {...{ viewport, title, trace, index, analysis }} />;
}

function NoTimeline({ run }: { run: RunState | null }): ReactNode {
  if (run && (run.progress || isBusy(run))) {
    return (
      <EmptyState busy title={run.progress?.label ?? 'Starting'}>
        Commands appear here as they {run.status === 'running' ? 'finish' : 'are read'}.
      </EmptyState>
    );
  }
  if (run?.status === 'done') {
    return (
      <EmptyState icon={ChartGantt} title="This trace holds no commands">
        {run.trace?.warnings.at(0)?.message ??
          'Nothing was enqueued. Run a kernel, or open another trace.'}
      </EmptyState>
    );
  }
  if (run?.source.kind === 'record') {
    return (
      <EmptyState icon={ChartGantt} title="No command was recorded">
        Output has what the program printed. Press Record to try again.
      </EmptyState>
    );
  }
  return (
    <EmptyState
      icon={ChartGantt}
      title={run ? 'The run ended before its first command' : 'No run yet'}
    >
      {run?.status === 'failed' ? 'Mend the cause, then press' : 'Press'} Run, or{' '}
      <kbd>Ctrl+Enter</kbd>, to see the commands on their queues.
    </EmptyState>
  );
}

function selectWithDetails(selection: Selection | null): void {
  app.run?.select(selection);
  if (selection) app.layout.preferPanel('selection');
}

function RunTimeline({
  viewport,
  title,
  ...analysed
}: AnalysedTrace & { viewport: Viewport; title: string }): ReactNode {
  const { trace, index, analysis } = analysed;
  const options = useModel(() => app.views.timeline.state);
  const selection = useModel(() => app.run?.state.selection ?? null);
  const folded = useModel(() => app.run?.state.folded);
  const search = useSearch(trace);
  const currentFrame = useRef<() => Frame>(null);
  useKeyActions(NAVIGATION);
  useKeyActions(selection && WITH_A_SELECTION);

  const stages = trace.commands.count <= MOST_STAGED_COMMANDS ? options.stages : null;
  const criticalPath = analysis?.criticalPath.rows.length ? options.criticalPath : null;
  const lit = useMemo(() => {
    if (search.matches) return { rows: search.matches.commands, calls: search.matches.calls };
    if (criticalPath && analysis) return analysis.criticalPath;
    return selection?.kind === 'commands' ? selection : null;
  }, [search.matches, criticalPath, analysis, selection]);
  const nameColors = useContext(NameColorsContext);
  const legend = timelineLegendItems([index], useTheme(), {
    waiting: true,
    nameColors,
    hazards: Boolean(analysis?.hazards.length),
    criticalPath: criticalPath === true,
  });

  function onExport(extension: 'png' | 'svg'): void {
    const note = summaryOf(analysed).join(' · ');
    if (currentFrame.current)
      exportPicture(app, extension, currentFrame.current(), { title, note, legend });
  }
  usePictureExport(onExport);

  return (
    <div className={styles.view}>
      <Bar>
        <Summary {...analysed} />
        <SearchBox trace={trace} viewport={viewport} {...search} />
      </Bar>
      <div className={styles.overview}>
        <ViewButtons onExport={onExport} />
        <Minimap
          trace={trace}
          index={index}
          viewport={viewport}
          matches={search.matches?.commands}
        />
      </div>
      <Timeline
        ref={currentFrame}
        label="Timeline"
        {...analysed}
        viewport={viewport}
        staged={stages === true}
        arrows={options.arrows}
        criticalPath={criticalPath === true}
        lit={lit}
        selection={selection}
        folded={folded}
        onSelect={selectWithDetails}
        onFold={(process) => app.run?.fold(process)}
      />
      <div className={styles.footer}>
        <Legend items={legend} />
        <LayerToggles
          stages={stages}
          criticalPath={criticalPath}
          byName={analysis && options.byName}
          arrows={options.arrows}
          folds={trace.processes.length > 1}
        />
      </div>
    </div>
  );
}
