/** A device's peak rates: measured when first needed, and kept on the machine that has the device. */
import { createHash } from 'node:crypto';
import { mkdir, readFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { median, min } from 'd3';
import { ClscopeError } from '#core/base/errors.ts';
import type { CommonEvent } from '#core/protocol/jobs/job.ts';
import { peaks, PRECISIONS, type Peaks, type Precision } from '#core/studies/explain/roofline.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import type { KernelOperation } from '#core/workload/plan/model.ts';
import { writeFileAtomically } from '#system/files.ts';
import { cacheFolder } from '#system/installation/electron.js';
import type { PeakLaunch, Session } from '../../backends/session.ts';
import { timedRun } from './timed-run.ts';
import { inTurn } from './work-groups/launch.ts';

interface Rate {
  perSecond: number;
  disturbed: boolean;
}

/** Long beside a launch's own cost, and short enough to pass between the turns of other work. */
const LAUNCH_NS = 4e6;
const MOST_TURNS = 2 ** 20;
const REPEATS = 15;
/** Alone on a device, most launches are about as quick as the quickest. */
const STEADY_RATIO = 1.25;
/** Alone on a CPU, a launch keeps all of its cores busy. */
const LEAST_CORE_SHARE = 0.75;
const RETRY_AFTER_MS = 10 * 60 * 1000;

async function durationsOf(
  session: Session,
  operation: KernelOperation,
  repeats: number,
): Promise<number[]> {
  const prepared = session.prepare(inTurn(0, [operation]));
  try {
    const timings = await timedRun(prepared, { repeats, restore: false });
    return timings.map((timing) => Math.max(1, timing.spanNs([0])));
  } finally {
    prepared.release();
  }
}

/** The first launch may compile the kernel, or meet pages that were never touched. */
async function quickestOf(session: Session, launch: KernelOperation): Promise<number> {
  return Math.min(...(await durationsOf(session, launch, 3)));
}

/** Other work can only slow a launch, so the quickest is the truest. */
async function rateOf(session: Session, { launch, amount }: PeakLaunch): Promise<Rate> {
  const [{ type, computeUnits }] = session.devices;
  const before = process.cpuUsage();
  const durations = await durationsOf(session, launch, REPEATS);
  const { user, system } = process.cpuUsage(before);
  const quickest = min(durations) ?? NaN;
  const coreNs = computeUnits * durations.reduce((total, ns) => total + ns);
  const lackedCores = type === 'cpu' && 1000 * (user + system) < LEAST_CORE_SHARE * coreNs;
  return {
    perSecond: (1e9 * amount) / quickest,
    disturbed: lackedCores || (median(durations) ?? NaN) > STEADY_RATIO * quickest,
  };
}

/** Each is tried briefly, and only the best is measured well. */
async function bestRateOf(session: Session, candidates: PeakLaunch[]): Promise<Rate> {
  let best = { candidate: candidates[0], perSecond: 0 };
  for (const candidate of candidates) {
    const perSecond = (1e9 * candidate.amount) / (await quickestOf(session, candidate.launch));
    if (perSecond > best.perSecond) best = { candidate, perSecond };
  }
  const rate = await rateOf(session, best.candidate);
  return { ...rate, perSecond: Math.max(rate.perSecond, best.perSecond) };
}

async function measureArithmetic(session: Session, precision: Precision): Promise<Rate | null> {
  const candidates: PeakLaunch[] = [];
  for (const launchWith of await session.peakKernels.arithmetic(precision)) {
    let turns = 1;
    for (let ns = 0; ns < LAUNCH_NS / 2 && turns < MOST_TURNS;) {
      ns = await quickestOf(session, launchWith(turns).launch);
      turns = Math.min(MOST_TURNS, Math.ceil((turns * LAUNCH_NS) / ns));
    }
    candidates.push(launchWith(turns));
  }
  return candidates.length > 0 ? bestRateOf(session, candidates) : null;
}

export async function measurePeaks(session: Session): Promise<Peaks> {
  const { streams, empty } = await session.peakKernels.memory();
  const memory = await bestRateOf(session, streams);
  const launchNs = Math.min(...(await durationsOf(session, empty, REPEATS)));
  const float = await measureArithmetic(session, 'float');
  return peaks.parse({
    measuredAt: new Date().toISOString(),
    flopsPerSecond: { float: float?.perSecond },
    bytesPerSecond: memory.perSecond,
    launchNs,
    disturbed: memory.disturbed || float?.disturbed,
  });
}

function pathOf({ name, platform, driver, computeUnits }: DeviceInfo): string {
  const key = JSON.stringify([hostname(), platform, name, driver, computeUnits]);
  const digest = createHash('sha256').update(key).digest('hex').slice(0, 16);
  return join(cacheFolder(), 'peaks', `${digest}.json`);
}

async function readKept(path: string): Promise<Peaks | null> {
  try {
    return peaks.parse(JSON.parse(await readFile(path, 'utf8')));
  } catch {
    return null;
  }
}

/** Of two disturbed measurements, each better figure is the truer. */
function bestOf(fresh: Peaks, kept: Peaks | null): Peaks {
  if (!fresh.disturbed || !kept) return fresh;
  const float = Math.max(fresh.flopsPerSecond.float, kept.flopsPerSecond.float);
  return {
    measuredAt: fresh.measuredAt,
    flopsPerSecond: kept.disturbed ? { float } : { ...kept.flopsPerSecond, float },
    bytesPerSecond: Math.max(fresh.bytesPerSecond, kept.bytesPerSecond),
    launchNs: Math.min(fresh.launchNs, kept.launchNs),
    disturbed: kept.disturbed,
  };
}

export interface PeaksWanted {
  /** The kernel's operations. A precision that it does not use is not measured for it. */
  flops: Record<Precision, number>;
  /** Measures them although they are kept. */
  again?: boolean;
  emit(event: CommonEvent): void;
}

/**
 * Of the session's first device. Figures from a busy device are measured again after a while.
 * Null where the device cannot run the kernels that measure it.
 */
export async function peaksOf(session: Session, wanted: PeaksWanted): Promise<Peaks | null> {
  const path = pathOf(session.devices[0]);
  const kept = await readKept(path);
  const isDue = kept?.disturbed && Date.now() - Date.parse(kept.measuredAt) > RETRY_AFTER_MS;
  const announce = () => wanted.emit({ kind: 'progress', label: 'Measuring the device’s peaks' });
  let found = kept;
  try {
    if (!found || isDue || wanted.again) {
      announce();
      found = bestOf(await measurePeaks(session), kept);
    }
    for (const precision of PRECISIONS) {
      if (wanted.flops[precision] === 0 || found.flopsPerSecond[precision] !== undefined) continue;
      announce();
      const rate = await measureArithmetic(session, precision);
      found = {
        ...found,
        flopsPerSecond: { ...found.flopsPerSecond, [precision]: rate?.perSecond ?? null },
        disturbed: found.disturbed || !!rate?.disturbed,
      };
    }
  } catch (error) {
    if (!(error instanceof ClscopeError)) throw error;
  } finally {
    session.peakKernels.release();
  }
  if (found !== kept) {
    // Without a cache, the next job measures for itself.
    await mkdir(dirname(path), { recursive: true })
      .then(() => writeFileAtomically(path, JSON.stringify(found)))
      .catch(() => undefined);
  }
  return found;
}
