import { ArrowDownUp, FolderOpen, Gauge, Play, Save, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { Banner, FailureBanner, StaleBanner } from '../../ui/components/banner.tsx';
import { Button, IconButton } from '../../ui/components/button.tsx';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { Bar, Spacer } from '../../ui/components/layout.tsx';
import { Segmented } from '../../ui/components/segmented.tsx';
import { app } from '../../model/app.ts';
import { captionOf } from '../../model/activities/caption.ts';
import { isSameDevice, labelOf } from '../../model/activities/named-device.ts';
import { useModel, useModelParts } from '../../ui/host.ts';
import styles from './bandwidth.module.css';
import { SweepPage } from './sweep-page.tsx';
import { TracePage } from './trace-page.tsx';

const PAGES = [
  { value: 'trace', label: 'This run' },
  { value: 'device', label: 'Device' },
] as const;

function MeasureButton({ primary }: { primary?: boolean }): ReactNode {
  const device = useModel(() => app.devices.state.chosen);
  const isRunning = useModel(() => app.activities.isMeasuring);
  return (
    <Button
      variant={primary ? 'primary' : 'plain'}
      icon={Play}
      title={device ? `Measure the transfer rates of ${device.name}` : 'There is no OpenCL device'}
      disabled={!device || isRunning}
      onClick={() => app.notices.attempt(app.measure.sweep())}
    >
      {primary ? 'Start the sweep' : 'Measure device'}
    </Button>
  );
}

function RunPage(): ReactNode {
  const run = useModel(() => app.run?.state ?? null);
  const viewport = useModel(() => (app.run?.hasTransfers ? app.run.viewport : null));
  const sweep = useModel(() => app.sweepOfRun?.state.sweep ?? null);
  if (run?.progress) return <EmptyState busy title={run.progress.label} />;
  if (run?.trace && viewport)
    return <TracePage viewport={viewport} trace={run.trace} sweep={sweep} />;
  return (
    <EmptyState icon={ArrowDownUp} title={run ? 'This run has no transfers' : 'No run is open'}>
      Run a workload with write or read steps, or open a trace, to see its transfers here.
    </EmptyState>
  );
}

function DevicePage(): ReactNode {
  const { sweep, device, status, progress, failure } = useModel(() => app.sweep?.state) ?? {};
  const chosen = useModelParts(() => app.measure.device);
  const changes = useModelParts(() => app.sweep && app.measure.changesSince(app.sweep));
  const banner = failure && <FailureBanner failure={failure} />;
  if (sweep)
    return (
      <>
        {status === 'stopped' ? (
          <Banner
            tone="info"
            title="This sweep ended early, so it holds only some of the series."
          />
        ) : (
          banner
        )}
        <StaleBanner changes={changes} />
        {device && chosen && !isSameDevice(device, chosen) && (
          <Banner
            tone="info"
            title={`This sweep is of ${labelOf(device)}. The chosen device is ${labelOf(chosen)}.`}
          />
        )}
        <SweepPage
          key={app.sweep?.id}
          sweep={sweep}
          device={labelOf(device ?? sweep.device)}
          isGrowing={Boolean(progress)}
          caption={() => captionOf(app.sweep)}
        />
      </>
    );
  if (progress) return <EmptyState busy title={progress.label} />;
  if (banner) return banner;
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
  const page = useModel(() => app.bandwidthPage);
  const progress = useModel(() =>
    app.sweep?.state.status === 'running' ? app.sweep.state.progress : null,
  );
  const canSave = useModel(() => app.onScreen === app.sweep && Boolean(app.sweep?.saved));
  return (
    <div className={styles.view}>
      <Bar>
        <Segmented
          label="Show"
          value={page}
          options={PAGES}
          onChange={(value) => app.layout.showBandwidthOf(value)}
        />
        <Spacer />
        {progress ? (
          <Button icon={Square} onClick={() => app.sweep?.stop()}>
            Stop the sweep
          </Button>
        ) : (
          <MeasureButton />
        )}
        <IconButton
          icon={FolderOpen}
          label="Open a sweep"
          onClick={() => app.commands.run('file.open')}
        />
        <IconButton
          icon={Save}
          label="Save the sweep"
          disabled={!canSave}
          onClick={() => app.commands.run('file.export-json')}
        />
      </Bar>
      {page === 'trace' ? <RunPage /> : <DevicePage />}
    </div>
  );
}
