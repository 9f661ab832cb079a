import type { ReactNode } from 'react';
import { formatDuration } from '#core/base/units.ts';
import { DEVICE_MODELS } from '#core/studies/explain/device-models.ts';
import type { KernelExplanation } from '#core/studies/explain/model.ts';
import { describeBound } from '#core/studies/explain/roofline.ts';
import { describeMeasured } from '../../model/activities/caption.ts';
import type { ExplanationActivity } from '../../model/activities/explanation.ts';
import { app } from '../../model/app.ts';
import { Banner, FailureBanner, StaleBanner } from '../../ui/components/banner.tsx';
import { useModel, useModelParts } from '../../ui/host.ts';
import { Findings } from './findings.tsx';
import { HardwareFacts } from './hardware-facts.tsx';
import { KernelBar } from './kernel-bar.tsx';
import styles from './kernel.module.css';
import { Listing } from './listing.tsx';
import { AfterFailure, NothingExplained, Unfinished } from './no-kernel.tsx';
import { RooflineSection } from './roofline-section.tsx';
import { CountsTable, MethodFacts, OccupancyFacts } from './side-facts.tsx';
import side from './side.module.css';

const NO_SOURCES = {};

interface ExplainedProps {
  activity: ExplanationActivity;
  kernel: KernelExplanation;
}

function Headline({ activity, kernel }: ExplainedProps): ReactNode {
  const { step, durationNs, roofline, isOwnModel, model, totals } = kernel;
  return (
    <div className={styles.headline}>
      <div>
        <h2>{step}</h2>
        {durationNs !== null && (
          <strong title="Measured, of the plain kernel">{formatDuration(durationNs)}</strong>
        )}
        {roofline && <span>{describeBound(roofline)}</span>}
      </div>
      <p title={describeMeasured(activity)}>
        {describeMeasured(activity)}
        {totals && !isOwnModel && (
          <>
            <br />
            The counts and findings are for {DEVICE_MODELS[model].label}. The time and the roofline
            are this device’s.
          </>
        )}
      </p>
    </div>
  );
}

function Explained({ activity, kernel }: ExplainedProps): ReactNode {
  const { provenance, failure, status } = useModel(() => activity.state);
  const changes = useModelParts(() => app.measure.changesSince(activity));
  const selected = useModel(() => app.explanations.place) ?? kernel;
  const { roofline, occupancy, step } = kernel;
  const isCheck = !!activity.request?.problemsOnly;
  return (
    <div className={styles.view}>
      <KernelBar activity={activity} kernel={kernel} />
      <StaleBanner changes={changes} />
      {status === 'failed' && failure && (
        <FailureBanner failure={failure} actions={<AfterFailure activity={activity} />} />
      )}
      {status === 'stopped' && (
        <Banner tone="info" title="It was stopped, so kernels may be missing." />
      )}
      <div key={`${activity.id} ${step}`} className={styles.body}>
        <div className={styles.main}>
          <Headline activity={activity} kernel={kernel} />
          <Listing
            kernel={kernel}
            sources={provenance?.sources ?? NO_SOURCES}
            selected={selected}
          />
          <Findings kernel={kernel} selected={selected} isCheck={isCheck} />
        </div>
        <aside aria-label={`About ${step}`} tabIndex={0} className={side.side}>
          {roofline && <RooflineSection activity={activity} kernel={kernel} roofline={roofline} />}
          <HardwareFacts kernel={kernel} selected={selected} />
          <CountsTable kernel={kernel} selected={selected} />
          {occupancy && !isCheck && <OccupancyFacts occupancy={occupancy} />}
          {kernel.sampledGroups > 0 && <MethodFacts kernel={kernel} />}
        </aside>
      </div>
    </div>
  );
}

export default function KernelView(): ReactNode {
  const activity = useModel(() => app.explanations.shown);
  const kernel = useModel(() => app.explanations.kernel);
  if (!activity) return <NothingExplained />;
  if (!kernel) return <Unfinished activity={activity} />;
  return <Explained activity={activity} kernel={kernel} />;
}
