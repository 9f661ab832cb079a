import { Grid3x3, Play, TriangleAlert } from 'lucide-react';
import { useEffect, useMemo, type ReactNode } from 'react';
import { fileName } from '#core/base/paths.ts';
import { measuredLaunches, NOT_MEASURED, withheldMaps } from '#core/analysis/work-groups/launch.ts';
import { Banner, FailureBanner } from '../../ui/components/banner.tsx';
import { Button } from '../../ui/components/button.tsx';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { Select } from '../../ui/components/inputs.tsx';
import { app } from '../../model/app.ts';
import { useModel, useAnswer } from '../../ui/host.ts';
import type { RunState } from '../../model/activities/run.ts';
import { FIRST_LAUNCH } from '../../model/view-options.ts';
import { LaunchView } from './launch-view.tsx';

function showLaunch(launch: number): void {
  app.views.workGroups.change({ ...FIRST_LAUNCH, launch });
}

function MeasureButton({ again }: { again?: boolean }): ReactNode {
  const path = useModel(() => app.workbench.state.path);
  const isRunning = useModel(() => app.activities.isMeasuring);
  if (path === null) return null;
  return (
    <Button
      variant={again ? 'plain' : 'primary'}
      icon={Play}
      title={`Run ${fileName(path)}, then time each of its work-groups`}
      disabled={isRunning}
      onClick={() => app.notices.attempt(app.measure.run(true))}
    >
      {again ? 'Measure' : 'Measure work-groups'}
    </Button>
  );
}

function NothingMeasured({
  run,
  problems,
}: {
  run: RunState | null;
  problems: string[];
}): ReactNode {
  const path = useModel(() => app.workbench.state.path);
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
  const run = useModel(() => app.run?.state ?? null);
  const trace = run?.progress ? null : run?.trace;
  const launches = useMemo(() => (trace ? measuredLaunches(trace) : []), [trace]);
  const index = useModel(() => app.views.workGroups.state.launch);
  const launch = launches.at(index);
  const study = useAnswer('groups', launch?.times ?? null);

  const selection = useModel(() => app.run?.state.selection ?? null);
  useEffect(() => {
    if (!trace || selection?.kind !== 'command') return;
    const name = trace.names[trace.commands.name[selection.row]];
    const selected = launches.findIndex((each) => each.name === name);
    if (selected >= 0 && selected !== app.views.workGroups.state.launch) showLaunch(selected);
  }, [trace, launches, selection]);

  const problems = (trace?.warnings ?? [])
    .filter(({ code }) => code === NOT_MEASURED)
    .map(({ message }) => message)
    .concat(trace ? withheldMaps(trace) : []);
  if (!trace || !launch) return <NothingMeasured run={run} problems={problems} />;
  if (study.failure) return <FailureBanner failure={study.failure} />;
  if (!study.answer) return <EmptyState busy title="Sorting the work-groups" />;
  return (
    <LaunchView
      key={`${run?.id} ${index}`}
      trace={trace}
      launch={launch}
      study={study.answer}
      previews={run?.previews ?? []}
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
              app.run?.select({ kind: 'command', row: launches[Number(place)].row });
            }}
          />
        )
      }
    />
  );
}
