import type { ReactNode } from 'react';
import type { WorkGroupTimes } from '#core/trace/model.ts';
import { AXIS_NAMES, type Cut } from '#core/studies/work-groups/map-layout.ts';
import { MEASURES, type GroupStudy, type Measure } from '#core/studies/work-groups/study.ts';
import { Checkbox, Select } from '../../ui/components/inputs.tsx';
import { Segmented } from '../../ui/components/segmented.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import { quantityOf } from './coloring.ts';
import styles from './work-groups.module.css';

interface ColorControlsProps {
  times: WorkGroupTimes;
  study: GroupStudy;
  measure: Measure;
}

export function ColorControls({ times, study, measure }: ColorControlsProps): ReactNode {
  const clipOutliers = useModel(() => app.views.workGroups.state.clipOutliers);
  return (
    <>
      <Segmented
        label="Colour by"
        value={measure}
        options={MEASURES.map((value) => ({
          value,
          label: quantityOf(times, value).title,
          disabled: !study.spreads[value],
        }))}
        onChange={(chosen) => app.views.workGroups.change({ measure: chosen })}
      />
      <Checkbox
        label="Clip outliers"
        title="Spread the colours from the 1st to the 99th percentile"
        checked={clipOutliers}
        disabled={measure !== 'duration'}
        onChange={(checked) => app.views.workGroups.change({ clipOutliers: checked })}
      />
    </>
  );
}

const CUTS = ([2, 1, 0] as const).flatMap((axis) =>
  [null, 0].map((at) => ({
    cut: { axis, at },
    value: `${at === null ? 'projection' : 'slice'}-${AXIS_NAMES[axis]}`,
    label: `${at === null ? 'Projection along' : 'Slices of'} ${AXIS_NAMES[axis]}`,
  })),
);

export function CutControls(props: { shape: WorkGroupTimes['shape']; cut: Cut }): ReactNode {
  const { axis, at } = props.cut;
  const setCut = (cut: Cut | undefined) => cut && app.views.workGroups.change({ cut });
  return (
    <>
      <Select
        aria-label="View of the 3D range"
        value={`${at === null ? 'projection' : 'slice'}-${AXIS_NAMES[axis]}`}
        options={CUTS}
        onChange={(chosen) => setCut(CUTS.find(({ value }) => value === chosen)?.cut)}
      />
      {at !== null && (
        <input
          type="range"
          aria-label="Slice"
          className={styles.slider}
          max={props.shape[axis] - 1}
          value={at}
          onChange={(event) => setCut({ axis, at: event.target.valueAsNumber })}
        />
      )}
    </>
  );
}
