import { formatDate } from '#core/base/units.ts';
import { isHostTimed } from '#core/analysis/blind-spots.ts';
import { fileName } from '#core/base/paths.ts';
import type { NamedDevice } from '#core/protocol/app/run-summary.ts';
import { describeChoices } from '#core/protocol/provenance.ts';
import { DISTURBED_PEAKS } from '#core/studies/explain/roofline.ts';
import type { Trace } from '#core/trace/model.ts';
import type { Caption } from '../../ui/host.ts';
import type { Activity } from './activity.ts';
import { ComparisonActivity } from './comparison.ts';
import { ExplanationActivity } from './explanation.ts';
import { labelOf } from './named-device.ts';
import { Run } from './run.ts';
import { SweepActivity } from './sweep.ts';
import { TuningActivity } from './tuning.ts';

export function devicesUsedIn({ devices, queues }: Trace): NamedDevice[] {
  return devices.filter(({ id }) => queues.some(({ device }) => device === id));
}

function describeDevice(device: NamedDevice): string {
  const driver = [device.platform, device.driver].filter(Boolean).join(' ');
  return labelOf(device) + (driver && `, ${driver}`);
}

/** The file with its arguments, the devices and the date, as far as they are known. */
export function describeMeasured(activity: Activity): string {
  const { title, measured, device, source } = activity.state;
  const trace = activity instanceof Run ? activity.state.trace : null;
  const sweep = activity instanceof SweepActivity ? activity.state.sweep : null;
  const runs = activity instanceof ComparisonActivity ? activity.state.compared?.runs : null;
  const traces = [trace, ...(runs ?? []).map((run) => run?.trace)].filter((each) => !!each);
  const used = [...new Set(traces.flatMap(devicesUsedIn).map(describeDevice))];
  const own = device ?? measured?.device;
  const isOfSeveral = traces.some(({ devices }) => devices.length > 1) || used.length > 1;
  const devices = own && !isOfSeveral ? [describeDevice(own)] : used;
  const date = Date.parse(
    measured?.measuredAt ?? sweep?.measuredAt ?? trace?.meta.recordedAt ?? '',
  );
  const file = source.kind === 'file' && !source.others && trace ? fileName(source.path) : title;
  return [
    measured
      ? `${fileName(measured.path)} ${describeChoices(measured)}`.trim()
      : !sweep && (activity.state.partOf ? title : file),
    trace?.meta.ordering,
    trace?.meta.part && `only ${trace.meta.part.range}`,
    devices.join(' and '),
    formatDate(date),
  ]
    .filter(Boolean)
    .join(' · ');
}

function warningsOf(activity: Activity): string[] {
  if (activity instanceof TuningActivity) return activity.state.tuning?.notes ?? [];
  if (activity instanceof ExplanationActivity) {
    const isLow = activity.state.kernels.some(({ roofline }) => roofline?.peaks?.disturbed);
    return isLow ? [DISTURBED_PEAKS] : [];
  }
  if (activity instanceof SweepActivity) return activity.state.sweep?.notes ?? [];
  if (!(activity instanceof Run) || !activity.state.trace) return [];
  const { trace, analysis } = activity.state;
  const messages = [...trace.warnings, ...(analysis?.warnings ?? [])].map(({ message }) => message);
  return isHostTimed(trace) ? ['Timed by the host’s clock, and so rough.', ...messages] : messages;
}

/** What a picture of it must carry to be understood anywhere else. */
export function captionOf(activity: Activity | null): Caption {
  if (!activity) return { subject: '', warnings: [] };
  const { status, failure } = activity.state;
  const ending =
    status === 'failed'
      ? [`It failed: ${failure?.message ?? 'the cause is unknown.'}`]
      : status === 'done'
        ? []
        : ['It did not reach its end, so this is only a part.'];
  return {
    subject: describeMeasured(activity),
    warnings: [...new Set([...ending, ...warningsOf(activity)])],
  };
}
