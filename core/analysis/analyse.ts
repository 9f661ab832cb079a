import type { Trace, Warning } from '../trace/model.ts';
import { findCriticalPath } from './critical-path.ts';
import { collectFindings } from './findings/index.ts';
import { findFloor, LongestChain } from './floor.ts';
import { type AccessTable, tabulateAccesses } from './hazards/accesses.ts';
import { forEachConflict, forEveryPair } from './hazards/conflicts.ts';
import { HazardCheck } from './hazards/hazard-check.ts';
import { type HostActivity, readHostActivity } from './host-waits.ts';
import { type Analysis, MAX_HAZARDS } from './model.ts';
import { measureExtent, measureOccupancy } from './occupancy.ts';
import { findStarts } from './starts.ts';
import { statisticsByName } from './statistics.ts';

const DEPENDENCIES_UNKNOWN: Warning = {
  code: 'path-without-dependencies',
  message: 'The critical path follows only each queue’s order: this trace has no wait lists.',
};

/** A race between neighbours can hide further ones behind it. Null where they are too many to list. */
function checkEveryPair(trace: Trace, host: HostActivity, table: AccessTable): HazardCheck | null {
  const check = new HazardCheck(trace, host, table);
  return forEveryPair(trace, table, check.check.bind(check)) && check.count <= MAX_HAZARDS
    ? check
    : null;
}

/** Hazards and the floor both rest on which commands share data, so one pass serves both. */
function followData(trace: Trace, host: HostActivity) {
  const table = tabulateAccesses(trace.traits);
  const check = new HazardCheck(trace, host, table);
  const chain = new LongestChain(trace, host.repeatStarts);
  const rowsCovered = forEachConflict(
    trace,
    table,
    (earlier, earlierAccess, later, laterAccess) => {
      chain.link(earlier, later);
      check.check(earlier, earlierAccess, later, laterAccess);
    },
    (row) => chain.close(row),
  );
  const { hazards, count } = (check.count > 0 && checkEveryPair(trace, host, table)) || check;
  return { hazards, hazardCount: count, chainNs: chain.ns, warnings: check.warnings(rowsCovered) };
}

/** Works on any trace: empty, still streaming, or holding only the fields that a file must have. */
export function analyse(trace: Trace): Analysis {
  const { commands, meta } = trace;
  const host = readHostActivity(trace);
  const { chainNs, warnings, ...hazards } = followData(trace, host);
  const statistics = statisticsByName(trace);
  const extent = measureExtent(commands, host.repeatStarts);
  const occupancy = measureOccupancy(trace);
  const { reason, cause, readyAt } = findStarts(trace, host, extent?.startNs ?? 0);
  const elapsedNs = extent && extent.endNs - extent.startNs;
  const betweenRepeatsNs = extent?.pauses.totalNs ?? 0;
  const activeNs = elapsedNs === null ? null : elapsedNs - betweenRepeatsNs;
  const floor =
    extent && !meta.dependenciesUnknown ? findFloor(trace, chainNs, occupancy.devices) : null;

  const figures: Omit<Analysis, 'findings'> = {
    startNs: extent?.startNs ?? null,
    elapsedNs,
    betweenRepeatsNs,
    repeatStarts: host.repeatStarts,
    repeatsNs: extent?.repeatsNs ?? [],
    activeNs,
    overlapNs: extent && occupancy.overlapNs,
    idleNs: activeNs === null ? null : activeNs - occupancy.working.totalNs,
    transferNs: occupancy.transferNs,
    busyNs: occupancy.busyNs,
    queues: occupancy.queues,
    ...statistics,
    starts: { reason, cause },
    criticalPath: extent
      ? findCriticalPath(commands, cause, extent, occupancy.working)
      : { rows: new Uint32Array(0), parts: [] },
    floorNs: floor?.ns ?? null,
    floorCause: floor?.cause ?? null,
    ...hazards,
    warnings: meta.dependenciesUnknown ? [...warnings, DEPENDENCIES_UNKNOWN] : warnings,
  };
  const { byStart, working } = occupancy;
  const evidence = { trace, figures, activeNs: activeNs ?? 0, readyAt, byStart, working };
  return { ...figures, findings: collectFindings(evidence) };
}
