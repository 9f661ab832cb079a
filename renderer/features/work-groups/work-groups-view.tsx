import { Grid3x3, Play, TriangleAlert } from 'lucide-react';
import { useEffect, useMemo, type ReactNode } from 'react';
import { fileName } from '#core/base/paths.ts';
import type { WorkGroupTimes } from '#core/trace/model.ts';
import { measuredLaunches, NOT_MEASURED } from '#core/analysis/work-groups/launch.ts';
import type { GroupStudy } from '#core/studies/work-groups/study.ts';
import { workerHook } from '../../ui/charts/use-worker-result.ts';
import { Banner, FailureBanner } from '../../ui/components/banner.tsx';
import { Button } from '../../ui/components/button.tsx';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { Select } from '../../ui/components/inputs.tsx';
import { reportError } from '../../model/base/notices.ts';
import { useActiveRun, useIsRunning, type Run } from '../../model/activities/runs.ts';
import { select, useSelection } from '../../ui/timeline/scene/selection.ts';
import { runTarget, useWorkbench } from '../../model/workbench/workbench.ts';
import { LaunchView } from './launch-view.tsx';
import { showLaunch, useViewState } from './view-state.ts';

const useStudy = workerHook<WorkGroupTimes, GroupStudy>(
  () => new Worker(new URL('./study.worker.ts', import.meta.url), { type: 'module' }),
);

function MeasureButton({ again }: { again?: boolean }): ReactNode {
  const path = useWorkbench((state) => state.path);
  const isRunning = useIsRunning();
  if (path === null) return null;
  return (
    <Button
      variant={again ? 'plain' : 'primary'}
      icon={Play}
      title={`Run ${fileName(path)}, then time each of its work-groups`}
      disabled={isRunning}
      onClick={() => void runTarget({ workGroups: true }).catch(reportError)}
    >
      {again ? 'Measure' : 'Measure work-groups'}
    </Button>
  );
}

function NothingMeasured({ run, problems }: { run: Run | null; problems: string[] }): ReactNode {
  const path = useWorkbench((state) => state.path);
  if (run?.progress) return <EmptyState busy title={run.progress.label} />;
  if (problems.length > 0) {
    return (
      <EmptyState icon={TriangleAlert} title="No heatmap can be shown" actions={<MeasureButton />}>
        {problems.map((problem) => (
          <p key={problem}>{problem}</p>
        ))}
      </EmptyState>
    );
  }
  if (run?.source.kind === 'record') {
    return (
      <EmptyState
        icon={Grid3x3}
        title="A recording has no work-group times"
        actions={<MeasureButton />}
      >
        Name a kernel to capture when you record. It opens as a workload, which can be measured
        here. {path !== null && `The button runs ${fileName(path)}.`}
      </EmptyState>
    );
  }
  return (
    <EmptyState icon={Grid3x3} title="Which work-groups are slow?" actions={<MeasureButton />}>
      A timed copy of the kernel reads the device’s clock in every work-group, apart from the timing
      runs. Your file is not changed.{' '}
      {path === null
        ? 'Open a kernel or a sample first, or a trace saved by clscope run --work-groups.'
        : `This runs ${fileName(path)}.`}
    </EmptyState>
  );
}

export default function WorkGroupsView(): ReactNode {
  const run = useActiveRun();
  const trace = run?.progress ? null : run?.trace;
  const launches = useMemo(() => (trace ? measuredLaunches(trace) : []), [trace]);
  const index = useViewState((state) => state.launch);
  const launch = launches.at(index);
  const study = useStudy(launch?.times ?? null);

  const selection = useSelection();
  useEffect(() => {
    if (!trace || selection?.kind !== 'command') return;
    const name = trace.names[trace.commands.name[selection.row]];
    const selected = launches.findIndex((each) => each.name === name);
    if (selected >= 0 && selected !== useViewState.getState().launch) showLaunch(selected);
  }, [trace, launches, selection]);

  const problems = (trace?.warnings ?? [])
    .filter(({ code }) => code === NOT_MEASURED)
    .map(({ message }) => message);
  if (!trace || !launch) return <NothingMeasured run={run} problems={problems} />;
  if (!study) return <EmptyState busy title="Sorting the work-groups" />;
  if (!study.ok) return <FailureBanner failure={study.failure} />;
  return (
    <LaunchView
      key={`${run?.id} ${index}`}
      trace={trace}
      launch={launch}
      study={study.result}
      previews={run?.result?.previews ?? []}
      actions={<MeasureButton again />}
      notices={problems.length > 0 && <Banner tone="warning" title={problems.join(' ')} />}
      chooser={
        launches.length > 1 && (
          <Select
            aria-label="Kernel"
            value={String(index)}
            options={launches.map(({ name }, place) => ({ value: String(place), label: name }))}
            onChange={(place) => {
              showLaunch(Number(place));
              select({ kind: 'command', row: launches[Number(place)].row });
            }}
          />
        )
      }
    />
  );
}
