import type { CommandRow, NDRange, Trace, TraceDevice, WorkGroupTimes } from '../../trace/model.ts';
import { speedUpDoubt } from './credibility.ts';
import { groupIdOf } from './geometry.ts';

/** The code of the warning that says why a kernel has no times. */
export const NOT_MEASURED = 'work-groups-not-measured';

/** Work-group times with what the trace says of the launch that they belong to. */
export interface MeasuredLaunch {
  times: WorkGroupTimes;
  row: CommandRow;
  name: string;
  range: NDRange | undefined;
  local: number[] | undefined;
  dimensions: number;
  device: TraceDevice | undefined;
}

function storedLaunches(trace: Trace): MeasuredLaunch[] {
  const { commands } = trace;
  return trace.workGroups.flatMap((times) => {
    const row = commands.id.indexOf(times.command);
    if (row < 0) return [];
    const { range } = trace.traits[commands.traits[row]];
    const deviceId = trace.queues[commands.queue[row]]?.device;
    const spanned = times.shape.findLastIndex((size) => size > 1) + 1;
    return {
      times,
      row,
      name: trace.names[commands.name[row]],
      range,
      local: times.local ?? range?.local,
      dimensions: Math.max(1, spanned, range?.global.length ?? 0),
      device: trace.devices.find(({ id }) => id === deviceId),
    };
  });
}

/** Traces of the first release also hold maps that their own figures discredit. Those are left out. */
export function measuredLaunches(trace: Trace): MeasuredLaunch[] {
  return storedLaunches(trace).filter(({ times }) => !speedUpDoubt(times));
}

/** For each stored map that `measuredLaunches` leaves out, why. */
export function withheldMaps(trace: Trace): string[] {
  return storedLaunches(trace).flatMap(({ name, times }) => {
    const doubt = speedUpDoubt(times);
    return doubt ? `The work-groups of ${name} are not shown. ${doubt}` : [];
  });
}

/** `7` in one dimension, and `(3, 4)` in more. */
export function nameOfGroup({ times, dimensions }: MeasuredLaunch, group: number): string {
  const id = groupIdOf(group, times.shape).slice(0, dimensions).join(', ');
  return dimensions === 1 ? id : `(${id})`;
}
