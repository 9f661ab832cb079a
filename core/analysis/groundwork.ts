import type { Trace } from '../trace/model.ts';
import { whyPartial } from './blind-spots.ts';
import { type HostActivity, readHostActivity } from './host-waits.ts';
import { type Extent, measureExtent, measureOccupancy, type Occupancy } from './occupancy.ts';
import { findProcesses, type Processes } from './processes.ts';
import { type Scope, scopesOf } from './scope.ts';
import { findStarts, type Starts } from './starts.ts';

/** What every part of the analysis starts from. */
export interface Groundwork {
  trace: Trace;
  partial: string[];
  processes: Processes;
  host: HostActivity;
  extent: Extent | null;
  occupancy: Occupancy;
  scopes: Scope[];
  starts: Starts;
}

export function groundworkOf(trace: Trace): Groundwork {
  const partial = whyPartial(trace);
  const processes = findProcesses(trace);
  const host = readHostActivity(trace, processes.list);
  const extent = measureExtent(trace, host.repeatStarts);
  const occupancy = measureOccupancy(trace);
  const scopes = scopesOf(trace, processes, host, occupancy, extent, partial.length === 0);
  const starts = findStarts(trace, host, processes, scopes);
  return { trace, partial, processes, host, extent, occupancy, scopes, starts };
}
