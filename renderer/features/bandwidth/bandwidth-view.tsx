import { ArrowDownUp, FolderOpen, Gauge, Play, Save, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { directionOf } from '#core/analysis/transfer.ts';
import { COMMAND_TYPES } from '#core/trace/model.ts';
import { FailureBanner } from '../../ui/components/banner.tsx';
import { Button, IconButton } from '../../ui/components/button.tsx';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { Bar, Spacer } from '../../ui/components/layout.tsx';
import { Progress } from '../../ui/components/progress.tsx';
import { Segmented } from '../../ui/components/segmented.tsx';
import { whileBusy } from '../../platform/busy.ts';
import { useCurrentDevice } from '../../model/workbench/devices.ts';
import { reportError } from '../../model/base/notices.ts';
import { useActiveRun, useIsRunning, type Run } from '../../model/activities/runs.ts';
import styles from './bandwidth.module.css';
import { SweepPage } from './sweep-page.tsx';
import { measureDevice, openSweep, saveSweep, useSweep } from './sweep-state.ts';
import { TracePage } from './trace-page.tsx';

const PAGES = [
  { value: 'trace', label: 'This run' },
  { value: 'device', label: 'Device' },
] as const;

function hasTransfers(run: Run | null): boolean {
  const present = run?.index?.typesPresent ?? 0;
  return COMMAND_TYPES.some(
    (_, code) => directionOf(code) !== null && (present & (1 << code)) !== 0,
  );
}

function attempt(work: Promise<void>): void {
  whileBusy(work).catch(reportError);
}

function MeasureButton({ primary }: { primary?: boolean }): ReactNode {
  const device = useCurrentDevice();
  const isRunning = useIsRunning();
  return (
    <Button
      variant={primary ? 'primary' : 'plain'}
      icon={Play}
      title={device ? `Measure the transfer rates of ${device.name}` : 'There is no OpenCL device'}
      disabled={!device || isRunning}
      onClick={() => attempt(measureDevice())}
    >
      {primary ? 'Start the sweep' : 'Measure device'}
    </Button>
  );
}

function RunPage(): ReactNode {
  const run = useActiveRun();
  const sweep = useSweep((state) => state.sweep);
  if (run?.progress) return <EmptyState busy title={run.progress.label} />;
  if (run?.trace && hasTransfers(run))
    return <TracePage runId={run.id} trace={run.trace} sweep={sweep} />;
  return (
    <EmptyState icon={ArrowDownUp} title={run ? 'This run has no transfers' : 'No run is open'}>
      Run a workload with write or read steps, or open a trace, to see its transfers here.
    </EmptyState>
  );
}

function DevicePage(): ReactNode {
  const { sweep, running } = useSweep();
  if (sweep) return <SweepPage sweep={sweep} isGrowing={running !== null} />;
  if (running) return <EmptyState busy title={running.progress.label} />;
  return (
    <EmptyState
      icon={Gauge}
      title="How fast can this device move data?"
      actions={<MeasureButton primary />}
    >
      A sweep times transfers of 1 KiB to 256 MiB in each direction, from pageable, pinned and
      mapped memory. Its curves then lie under the transfers of any run.
    </EmptyState>
  );
}

export default function BandwidthView(): ReactNode {
  const run = useActiveRun();
  const { page: chosen, sweep, running, failure } = useSweep();
  const page = chosen ?? (hasTransfers(run) ? 'trace' : 'device');
  return (
    <div className={styles.view}>
      <Bar>
        <Segmented
          label="Show"
          value={page}
          options={PAGES}
          onChange={(value) => useSweep.setState({ page: value })}
        />
        {running && <Progress {...running.progress} />}
        <Spacer />
        {running ? (
          <Button icon={Square} onClick={running.stop}>
            Stop the sweep
          </Button>
        ) : (
          <MeasureButton />
        )}
        <IconButton
          icon={FolderOpen}
          label="Open a sweep"
          disabled={running !== null}
          onClick={() => attempt(openSweep())}
        />
        <IconButton
          icon={Save}
          label="Save the sweep"
          disabled={!sweep || running !== null}
          onClick={() => sweep && attempt(saveSweep(sweep))}
        />
      </Bar>
      {failure && (
        <FailureBanner failure={failure} onDismiss={() => useSweep.setState({ failure: null })} />
      )}
      {page === 'trace' ? <RunPage /> : <DevicePage />}
    </div>
  );
}
