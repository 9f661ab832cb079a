import { ArrowDownUp } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { seriesOf, type Sweep } from '#core/studies/bandwidth/sweep.ts';
import { countOf } from '#core/base/units.ts';
import type { Trace } from '#core/trace/model.ts';
import { Banner, FailureBanner } from '../../ui/components/banner.tsx';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { useAnswer } from '../../ui/host.ts';
import type { Viewport } from '../../ui/timeline/scene/viewport.ts';
import styles from './bandwidth.module.css';
import { SizeRateChart } from './size-rate-chart.tsx';
import { ThroughputChart } from './throughput-chart.tsx';
import { TotalsTable } from './totals-table.tsx';

interface TracePageProps {
  viewport: Viewport;
  trace: Trace;
  /** Of the device that the trace ran on. */
  sweep: Sweep | null;
}

export function TracePage({ viewport, trace, sweep }: TracePageProps): ReactNode {
  const { answer: index, failure } = useAnswer('transfers', trace);
  const curves = useMemo(
    () =>
      (sweep ? seriesOf(sweep) : []).filter(
        ({ direction, rated }) =>
          rated.length > 0 && index?.flows.some((flow) => flow.direction === direction),
      ),
    [sweep, index],
  );
  if (failure) return <FailureBanner failure={failure} />;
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
        {index.flows.length > 0 && <ThroughputChart flows={index.flows} viewport={viewport} />}
        <div className={styles.split}>
          {index.flows.length > 0 ? (
            <SizeRateChart
              trace={trace}
              dots={index.dots}
              curves={curves}
              note={
                (sweep
                  ? `Lines are the best measured rates of ${sweep.device.name}`
                  : 'No sweep is known to be of this run’s device') +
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
