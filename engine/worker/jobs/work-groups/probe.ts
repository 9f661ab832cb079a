import type { ProgramInfo, ProgramSpec } from '#core/workload/program/model.ts';
import { ClscopeError } from '#core/base/errors.ts';
import type { KernelOperation } from '#core/workload/plan/model.ts';
import { vectorLayout } from '#core/workload/program/layout.ts';
import {
  clocksFor,
  isPoclCpu,
  optionsWithClock,
  unitReaderFor,
} from '#core/studies/work-groups/clocks.ts';
import {
  CALIBRATION_KERNEL,
  calibrationSource,
  type Probe,
} from '#core/studies/work-groups/instrument.ts';
import type { Session } from '../../../backends/session.ts';
import { timedRun } from '../timed-run.ts';
import { allocateRecords, readRecords, RECORDS, serialPlan } from './launching.ts';

export interface CalibratedProbe extends Probe {
  /** Null without a clock. */
  nsPerTick: number | null;
}

/** Long enough that a launch's own overhead, some microseconds, is about 0.1% of it. */
const SPIN_NS = 10e6;
const FIRST_SPIN_TICKS = 2 ** 16;
const SPINS = 5;
const PROGRAM = 'clscope calibration';

/** Null where the compiler refuses the program. */
export async function tryToBuild(
  session: Session,
  program: ProgramSpec,
): Promise<ProgramInfo | null> {
  try {
    return await session.build(program);
  } catch (error) {
    if (error instanceof ClscopeError && error.failure.kind === 'build') return null;
    throw error;
  }
}

async function spin(
  session: Session,
  device: number,
  ticks: number,
): Promise<{ ns: number; passed: number }> {
  const operation: KernelOperation = {
    type: 'kernel',
    name: CALIBRATION_KERNEL,
    program: PROGRAM,
    kernel: CALIBRATION_KERNEL,
    range: { global: [1], local: [1] },
    args: [
      { kind: 'memory', memory: RECORDS },
      { kind: 'value', layout: vectorLayout('uint'), value: ticks },
    ],
    reads: [],
    writes: [],
  };
  const prepared = session.prepare(serialPlan([operation], device));
  const [timing] = await timedRun(prepared, { restore: false });
  prepared.release();
  const [low, high] = readRecords(session);
  return { ns: timing.spanNs([0]), passed: low + high * 2 ** 32 };
}

/**
 * Times a kernel that spins on the clock. A delay while it spins lengthens both readings alike, and
 * one outside only the event's, so the least ratio is the truest. Null for a clock that stands still.
 */
async function calibrate(session: Session, device: number): Promise<number | null> {
  let ticks = FIRST_SPIN_TICKS;
  let nsPerTick = Infinity;
  for (let longSpins = 0; longSpins < SPINS;) {
    const { ns, passed } = await spin(session, device, ticks);
    if (passed === 0) return null;
    nsPerTick = Math.min(nsPerTick, ns / passed);
    if (passed * nsPerTick >= SPIN_NS || ticks >= 2 ** 31) longSpins++;
    else ticks *= 2;
  }
  return nsPerTick > 0 ? nsPerTick : null;
}

/** The best clock that builds and runs on the device, or else none. */
export async function chooseProbe(
  session: Session,
  device: number,
  path: string,
): Promise<CalibratedProbe> {
  const info = session.devices[device];
  const readers = [...new Set([unitReaderFor(info, process.arch), null])];
  const outOfLine = isPoclCpu(info);
  await allocateRecords(session, 0);
  for (const clock of clocksFor(info, process.arch)) {
    for (const readUnit of readers) {
      const files = [{ path, text: calibrationSource({ clock, readUnit, outOfLine }) }];
      const options = optionsWithClock('', clock);
      if (!(await tryToBuild(session, { name: PROGRAM, code: { kind: 'source', files }, options })))
        continue;
      const nsPerTick = await calibrate(session, device);
      if (nsPerTick !== null) return { clock, readUnit, outOfLine, nsPerTick };
    }
  }
  return { clock: null, readUnit: null, outOfLine, nsPerTick: null };
}
