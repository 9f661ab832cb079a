import { ArrowDownUp } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { seriesOf, type Sweep } from '#core/studies/bandwidth/sweep.ts';
import type { TransferIndex } from '#core/studies/bandwidth/transfers.ts';
import { countOf } from '#core/base/units.ts';
import type { Trace } from '#core/trace/model.ts';
import { workerHook } from '../../ui/charts/use-worker-result.ts';
import { Banner, FailureBanner } from '../../ui/components/banner.tsx';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { viewportOf } from '../../ui/timeline/scene/viewport.ts';
import styles from './bandwidth.module.css';
import { SizeRateChart } from './size-rate-chart.tsx';
import { ThroughputChart } from './throughput-chart.tsx';
import { TotalsTable } from './totals-table.tsx';

const useTransfers = workerHook<Trace, TransferIndex>(
  () => new Worker(new URL('./transfers.worker.ts', import.meta.url), { type: 'module' }),
);

function noteOnCurves(trace: Trace, sweep: Sweep | null): string {
  if (!sweep) return 'Measure the device to see its limits here';
  const isOwn = trace.devices.some(({ name }) => name === sweep.device.name);
  return isOwn
    ? 'Lines are the device’s measured rates'
    : `Lines are another device’s: ${sweep.device.name}`;
}

interface TracePageProps {
  runId: string;
  trace: Trace;
  sweep: Sweep | null;
}

export function TracePage({ runId, trace, sweep }: TracePageProps): ReactNode {
  const outcome = useTransfers(trace);
  const index = outcome?.ok ? outcome.result : null;
  const curves = useMemo(
    () =>
      (sweep ? seriesOf(sweep) : []).filter(
        ({ direction, rated }) =>
          rated.length > 0 && index?.flows.some((flow) => flow.direction === direction),
      ),
    [sweep, index],
  );
  if (outcome && !outcome.ok) return <FailureBanner failure={outcome.failure} />;
  if (!index) return <EmptyState busy title="Gathering the transfers" />;
  if (index.totals.length === 0) {
    return (
      <EmptyState icon={ArrowDownUp} title="No transfer in this run has both a size and a time">
        Rates need both. The device’s own rates can still be measured.
      </EmptyState>
    );
  }
  const zeroCopy = countOf(index.zeroCopyCount, 'zero-copy command');
  return (
    <>
      {trace.devices.some(({ timing }) => timing === 'host') && (
        <Banner
          tone="warning"
          title="This driver’s timestamps are false, so these rates come from the host’s clock."
        />
      )}
      <div className={styles.page}>
        {index.flows.length > 0 && (
          <ThroughputChart flows={index.flows} viewport={viewportOf(runId)} />
        )}
        <div className={styles.split}>
          {index.flows.length > 0 ? (
            <SizeRateChart
              trace={trace}
              dots={index.dots}
              curves={curves}
              note={
                noteOnCurves(trace, sweep) +
                (index.zeroCopyCount > 0 ? `; ${zeroCopy} left out` : '')
              }
            />
          ) : (
            <EmptyState icon={ArrowDownUp} title="Zero-copy throughout">
              The {zeroCopy} moved no data, so there is no rate to chart.
            </EmptyState>
          )}
          <TotalsTable {...index} />
        </div>
      </div>
    </>
  );
}
