import { quantile } from '#core/base/quantiles.ts';
import {
  DEFAULT_SIZES,
  SERIES,
  titleOfSeries,
  type SeriesKey,
  type Sweep,
  type SweepPoint,
} from '#core/studies/bandwidth/sweep.ts';
import { sweepBuffers, transferPlan } from '#core/studies/bandwidth/transfer-plan.ts';
import { rateOf, type Route } from '#core/analysis/transfer.ts';
import { inputError } from '#core/base/errors.ts';
import { formatBytes } from '#core/base/units.ts';
import type { Session } from '../../backends/session.ts';
import type { JobHandler } from './context.ts';
import { timedRun } from './timed-run.ts';

const MIB = 1024 ** 2;

/** Two buffers, each with a pageable and a pinned twin, must leave the device room to breathe. */
function largestSizeIn(session: Session): number {
  const [{ maxAllocationBytes, globalMemoryBytes }] = session.devices;
  let bytes = Math.min(maxAllocationBytes, Math.floor(globalMemoryBytes / 5));
  while (bytes > 0 && session.lackOfRoom(sweepBuffers(bytes), 4 * bytes))
    bytes = Math.floor(0.9 * bytes);
  return bytes;
}

/** Small transfers vary more and cost less. */
function samplesFor(bytes: number): number {
  if (bytes <= MIB) return 31;
  return bytes <= 16 * MIB ? 15 : 7;
}

function routeOfSeries({ direction, memory }: SeriesKey): Route {
  if (direction === 'on-device') return 'on-device';
  return memory === 'mapped' ? 'mapped' : 'copied';
}

async function measurePoint(
  session: Session,
  key: SeriesKey,
  bytes: number,
  touchPages: boolean,
): Promise<SweepPoint> {
  const { plan, timed } = transferPlan(key, bytes);
  const samples = samplesFor(bytes);
  const prepared = session.prepare(plan);
  // Restoring writes every page on both sides, so that no timed transfer meets a page fault.
  await prepared.run({ restore: touchPages });
  const timings = await timedRun(prepared, { warmUps: 1, repeats: samples, restore: false });
  prepared.release();

  const times = Float64Array.from(timings, (timing) => timing.spanNs(timed));
  const [fastNs, medianNs, slowNs] = [0.1, 0.5, 0.9].map((share) => quantile(times, share));
  const moved = key.direction === 'both' ? 2 * bytes : bytes;
  const [high, bytesPerSecond, low] = [fastNs, medianNs, slowNs].map((ns) => {
    const rate = rateOf(moved, ns, routeOfSeries(key), session.devices[0].unifiedMemory);
    return rate === 'zero-copy' ? null : rate;
  });
  const zeroCopy = bytesPerSecond === null;
  return {
    ...key,
    bytes,
    bytesPerSecond,
    lowBytesPerSecond: zeroCopy ? null : low,
    highBytesPerSecond: high,
    medianNs,
    samples,
    zeroCopy,
  };
}

export const handleBandwidth: JobHandler<'bandwidth'> = async (request, context) => {
  const session = await context.openSession();
  const [device] = session.devices;
  const largest = largestSizeIn(session);
  const asked = [...new Set(request.sizes ?? DEFAULT_SIZES)].sort((a, b) => a - b);
  const sizes = asked.filter((bytes) => bytes <= largest);
  const limit = `${device.name} and the host have room for transfers of up to ${formatBytes(largest)}`;
  if (sizes.length === 0) throw inputError(`${limit}.`, 'Give smaller sizes.');

  const { name, platform, driver, host, trueTimestamps } = device;
  const sweep: Sweep = {
    device: { name, platform, driver, host, timing: trueTimestamps ? 'device' : 'host' },
    measuredAt: new Date().toISOString(),
    points: [],
    notes: [],
  };
  if (sizes.length < asked.length) sweep.notes.push(`${limit}, so larger sizes were left out.`);
  if (device.vendor.includes('NVIDIA')) {
    sweep.notes.push(
      'NVIDIA’s driver copies small pageable transfers through pinned memory, outside their stamps. Those rates are the link’s, and the call takes longer.',
    );
  }
  if (!trueTimestamps) {
    sweep.notes.push(
      'This driver’s timestamps are false, so the host’s clock stands in, and times include the calls.',
    );
  }
  context.emit({ kind: 'sweep', sweep });

  context.emit({ kind: 'progress', label: 'Allocating buffers' });
  for (const buffer of sweepBuffers(Math.max(...sizes))) await session.allocate(buffer);
  // CUDA cannot map a buffer.
  const series = SERIES.filter(({ memory }) => device.api !== 'cuda' || memory !== 'mapped');
  const points: SweepPoint[] = [];
  for (const key of series) {
    for (const bytes of sizes) {
      const label = `${titleOfSeries(key)}: ${formatBytes(bytes)}`;
      context.emit({
        kind: 'progress',
        label,
        done: points.length,
        total: series.length * sizes.length,
      });
      const point = await measurePoint(session, key, bytes, bytes === sizes[0]);
      points.push(point);
      context.emit({ kind: 'point', point });
    }
  }
  return { ...sweep, points };
};
