/** Holds a counted launch against its device: the roofline, and occupancy. */
import type { KernelExplanation } from '#core/studies/explain/model.ts';
import { occupancyOf } from '#core/studies/explain/occupancy.ts';
import { isNearBound, rooflineOf } from '#core/studies/explain/roofline.ts';
import type { KernelOperation } from '#core/workload/plan/model.ts';
import type { KernelLimits } from '#core/workload/program/model.ts';
import type { Session } from '../../backends/session.ts';
import { peaksOf, type PeaksWanted } from './peaks.ts';

export interface PlacedLaunch extends Omit<PeaksWanted, 'flops'> {
  launch: KernelOperation;
  /** Of the plain kernel, not of its copy. */
  limits: KernelLimits;
  /** Its place in the session. */
  device?: number;
}

/** A kernel that is near its bound loses its findings, since mending them would gain nothing. */
export async function placeKernel(
  session: Session,
  kernel: KernelExplanation,
  { launch, limits, device = 0, ...wanted }: PlacedLaunch,
): Promise<KernelExplanation> {
  const { totals, durationNs, countedBytes, leastBytes, groups, local, isOwnModel } = kernel;
  const occupancy = occupancyOf(session.devices[device], limits, {
    groups,
    groupSize: local.reduce((items, size) => items * size, 1),
    localArgumentBytes: launch.args.reduce(
      (bytes, value) => bytes + (value.kind === 'local' ? value.bytes : 0),
      0,
    ),
  });
  if (!totals || countedBytes === null || leastBytes === null)
    return { ...kernel, occupancy, roofline: null };

  const flops = { half: totals.halfFlops, float: totals.floatFlops, double: totals.doubleFlops };
  const isLikeFirst = session.devices[device].name === session.devices[0].name;
  const peaks = isLikeFirst && durationNs ? await peaksOf(session, { ...wanted, flops }) : null;
  const roofline = rooflineOf({ durationNs, flops, countedBytes, leastBytes }, peaks);
  const findings = isOwnModel && isNearBound(roofline) ? [] : kernel.findings;
  return { ...kernel, occupancy, roofline, findings };
}
