import type { KernelOperation, MemorySpec, Operation, Plan } from '#core/workload/plan/model.ts';
import type { GroupClock, Session } from '../../../backends/session.ts';
import { timedRun } from '../timed-run.ts';

export interface Launch {
  session: Session;
  device: number;
  /** The nanoseconds in a tick of each clock that was tried on the device; null if it failed. */
  rates: Map<string, number | null>;
  memories: readonly MemorySpec[];
  kernel: KernelOperation;
  /** What runs before it each time, to give it its inputs. */
  prerequisites: Operation[];
}

/** Long enough that a launch's own overhead, some microseconds, is about 0.1% of it. */
const SPIN_NS = 10e6;
const FIRST_SPIN_TICKS = 2 ** 16;
const SPINS = 5;

export function inTurn(device: number, operations: Operation[]): Plan {
  return {
    ordering: 'in-order',
    hostMemory: 'pageable',
    queues: [{ device, outOfOrder: false }],
    commands: operations.map((operation) => ({ operation, queue: 0, waitsFor: [] })),
  };
}

/** Runs the operation from restored memory and its prerequisites, and gives its own time. */
export async function runOnce(
  { session, device, prerequisites }: Pick<Launch, 'session' | 'device' | 'prerequisites'>,
  operation: KernelOperation,
): Promise<number> {
  const prepared = session.prepare(inTurn(device, [...prerequisites, operation]));
  try {
    const [timing] = await timedRun(prepared);
    return timing.spanNs([prerequisites.length]);
  } finally {
    prepared.release();
  }
}

/**
 * Times a kernel that spins on the clock. A delay while it spins lengthens both readings alike, and
 * one outside only the event's, so the least ratio is the truest. Null for a clock that stands
 * still, or wraps.
 */
export async function calibrate(launch: Launch, clock: GroupClock): Promise<number | null> {
  let ticks = FIRST_SPIN_TICKS;
  let nsPerTick = Infinity;
  for (let longSpins = 0; longSpins < SPINS;) {
    const ns = await runOnce({ ...launch, prerequisites: [] }, clock.spin(ticks));
    const passed = clock.ticksSpun();
    if (!passed) return null;
    nsPerTick = Math.min(nsPerTick, ns / passed);
    if (passed * nsPerTick >= SPIN_NS || ticks >= 2 ** 31) longSpins++;
    else ticks *= 2;
  }
  return nsPerTick > 0 ? nsPerTick : null;
}
