/** Decides, for each device, whether its timestamps can be believed. */
import type { CallShape, CommandShape } from './events.ts';
import type { RawTables } from './raw-tables.ts';
import { fitClock, type ClockFit } from './clock.ts';
import { isSynchronisation, NONE, StatusCode, TypeCode } from '../trace/model.ts';

export type DeviceClock =
  { trusted: true; fit: ClockFit | null } | { trusted: false; reason: string };

export interface Shapes {
  commands: CommandShape[];
  calls: CallShape[];
}

/** No clock that counts nanoseconds reads this little by the time a driver has started. */
const SMALLEST_REAL_STAMP = 1000;
/** A busy machine wakes a waiting thread late, but seldom by this much. */
const LONG_WAIT_NS = 100e6;
const MAX_CONTRADICTION_NS = 5e6;

interface WaitEvidence {
  kernelWaits: number;
  /** Long waits of which the device's stamps explain under a quarter. */
  unexplained: number;
  explained: number;
}

/** Sets each of the host's waits beside the time that the device says its kernels took. */
function weighWaits(
  captured: RawTables,
  shapes: Shapes,
  fits: (ClockFit | null)[],
): WaitEvidence[] {
  const { commands, calls } = captured;
  const { shape, queue, blocking, callStart, callEnd, end } = commands.columns;
  const evidence = fits.map(() => ({ kernelWaits: 0, unexplained: 0, explained: 0 }));
  const kernelPending = new Uint8Array(captured.queues.length);
  const latestEnd = new Float64Array(captured.queues.length).fill(-Infinity);

  const weigh = (onQueue: number, from: number, to: number): void => {
    if (onQueue === NONE || !kernelPending[onQueue]) return;
    kernelPending[onQueue] = 0;
    const device = captured.deviceOf(onQueue);
    const fit = fits[device];
    if (!fit || Number.isNaN(to)) return;
    const share = (fit.offset + latestEnd[onQueue] * fit.rate - from) / (to - from);
    evidence[device].kernelWaits++;
    if (to - from >= LONG_WAIT_NS && share < 0.25) evidence[device].unexplained++;
    if (to - from >= LONG_WAIT_NS / 10 && share > 0.5) evidence[device].explained++;
  };

  let row = 0;
  const enqueueUntil = (time: number): void => {
    for (; row < commands.count && callStart[row] <= time; row++) {
      if (queue[row] === NONE) continue;
      if (shapes.commands[shape[row]].type === 'kernel') kernelPending[queue[row]] = 1;
      // Where a command has no END, nothing says that the wait was too long for it.
      const last =
        commands.columns.complete[row] > end[row] ? commands.columns.complete[row] : end[row];
      if (last > latestEnd[queue[row]]) latestEnd[queue[row]] = last;
      else if (Number.isNaN(last) && shapes.commands[shape[row]].type === 'kernel')
        kernelPending[queue[row]] = 0;
      if (blocking[row]) weigh(queue[row], callStart[row], callEnd[row]);
    }
  };
  for (let call = 0; call < calls.count; call++) {
    const { kind } = shapes.calls[calls.columns.shape[call]];
    const [from, to] = [calls.columns.start[call], calls.columns.end[call]];
    if (kind !== 'finish' && kind !== 'wait') continue;
    enqueueUntil(from);
    if (kind === 'finish') weigh(calls.columns.queue[call], from, to);
    // With several events, any one of them may be what kept the host waiting.
    else if (calls.listStarts[call + 1] - calls.listStarts[call] === 1)
      weigh(queue[calls.listValues[calls.listStarts[call]]] ?? NONE, from, to);
  }
  enqueueUntil(Infinity);
  return evidence;
}

function distrust(fit: ClockFit, timedCount: number, waits: WaitEvidence): string | null {
  if (
    fit.impossibleRows.length > Math.max(1, timedCount / 10) ||
    fit.impossibleRows.length === timedCount ||
    fit.contradictionNs > MAX_CONTRADICTION_NS + fit.spanNs / 100
  ) {
    return 'its clock does not run at the speed of the host’s';
  }
  if (waits.explained === 0 && waits.unexplained * 2 > waits.kernelWaits) {
    return 'its kernels are reported as far shorter than the host waited for them';
  }
  return null;
}

export function judgeClocks(
  captured: RawTables,
  shapes: Shapes,
  deviceCount: number,
): DeviceClock[] {
  const { count, columns } = captured.commands;
  const { queue, status, shape, start, end } = columns;
  const timedCounts = new Uint32Array(deviceCount);
  const didWork = new Uint8Array(deviceCount);
  const isWork = shapes.commands.map(({ type }) => !isSynchronisation(TypeCode[type]));
  for (let row = 0; row < count; row++) {
    if (queue[row] === NONE || status[row] !== StatusCode.complete) continue;
    const device = captured.deviceOf(queue[row]);
    if (isWork[shape[row]]) didWork[device] = 1;
    if (start[row] <= end[row]) timedCounts[device]++;
  }
  const timedRows = Array.from(timedCounts, (length) => new Uint32Array(length));
  timedCounts.fill(0);
  for (let row = 0; row < count; row++) {
    if (!(start[row] <= end[row])) continue;
    const device = captured.deviceOf(queue[row]);
    timedRows[device][timedCounts[device]++] = row;
  }

  const fits = timedRows.map((rows) => (rows.length > 0 ? fitClock(captured, rows) : null));
  const waits = weighWaits(captured, shapes, fits);
  return fits.map((fit, device): DeviceClock => {
    const base = captured.stampBases[device];
    let reason = fit && distrust(fit, timedCounts[device], waits[device]);
    if (!base && didWork[device]) reason = 'its driver gives none';
    if (
      base?.high === 0 &&
      base.low < SMALLEST_REAL_STAMP &&
      timedRows[device].every((row) => end[row] < SMALLEST_REAL_STAMP)
    ) {
      reason = 'its driver gives small fixed numbers in their place';
    }
    return reason ? { trusted: false, reason } : { trusted: true, fit };
  });
}
