import { countOf } from '../base/units.ts';
import { rankWarnings } from '../ranks/warnings.ts';
import type { CommandRow, Trace, Warning } from '../trace/model.ts';
import { type Fact, FACTS, ranUntimed } from './blind-spots.ts';
import { idleGapsOf } from './call-sites/idle-gaps.ts';
import { callSitesOf } from './call-sites/totals.ts';
import { findCriticalPath } from './critical-path.ts';
import { estimate } from './findings/estimate.ts';
import type { Figures } from './findings/evidence.ts';
import { collectFindings } from './findings/index.ts';
import { findFloor, LongestChain } from './floor.ts';
import { groundworkOf } from './groundwork.ts';
import { tabulateAccesses } from './hazards/accesses.ts';
import { forEachConflict, forEveryPair } from './hazards/conflicts.ts';
import { HazardCheck } from './hazards/hazard-check.ts';
import { forEachMappedUse } from './hazards/mapped-uses.ts';
import type { HostActivity } from './host-waits.ts';
import { memoryUseOf } from './memory.ts';
import { type Analysis, MAX_HAZARDS } from './model.ts';
import { type Iterations, iterationsOf } from './phases/iterations.ts';
import { rangeTotalsOf } from './phases/range-totals.ts';
import { measureRanks } from './ranks.ts';
import type { Scope } from './scope.ts';
import { SpanSet } from './spans.ts';
import type { SplitName } from './splits.ts';
import { statisticsByName } from './statistics.ts';
import { accountForWall } from './wall/account.ts';

const DEPENDENCIES_UNKNOWN: Warning = {
  code: 'path-without-dependencies',
  message: 'The critical path may miss dependencies: this trace does not tell every wait.',
};

/** Hazards and the floor both rest on which commands share data, so one pass serves both. */
function followData(trace: Trace, host: HostActivity, scopeOf: (row: CommandRow) => Scope) {
  const table = tabulateAccesses(trace.traits);
  const neighbours = new HazardCheck(trace, host, table, scopeOf);
  const chain = new LongestChain(trace, host.repeatStarts);
  // What ordered two commands in different spans of a range may have been left out between them.
  const during = trace.meta.part && SpanSet.of(trace.meta.part.spans);
  const spanOf = (row: CommandRow): number | undefined =>
    during?.lastStartBy(trace.commands.start[row] || 0);
  const checker = (hazards: HazardCheck): HazardCheck['check'] =>
    during && trace.meta.part?.spans.length !== 1
      ? (...pair) => (spanOf(pair[0]) === spanOf(pair[2]) ? hazards.check(...pair) : undefined)
      : hazards.check.bind(hazards);
  const checkNeighbours = checker(neighbours);
  const rowsCovered = forEachConflict(
    trace,
    table,
    (earlier, earlierAccess, later, laterAccess) => {
      if (scopeOf(earlier) !== scopeOf(later)) return;
      chain.link(
        earlier,
        later,
        !table.surelyWrites[earlierAccess] && !table.surelyWrites[laterAccess],
      );
      checkNeighbours(earlier, earlierAccess, later, laterAccess);
    },
    (row) => chain.close(row),
  );
  // A race between neighbours can hide further ones behind it, which a short trace has time to list.
  let check = neighbours;
  if (neighbours.count > 0) {
    const all = new HazardCheck(trace, host, table, scopeOf);
    if (forEveryPair(trace, table, checker(all)) && all.count <= MAX_HAZARDS) check = all;
  }
  const mapsCovered = forEachMappedUse(trace, table, check.addMappedUse.bind(check));
  const warnings = neighbours.warnings(rowsCovered, mapsCovered);
  return { hazards: check.list(), hazardCount: check.count, chain, warnings };
}

function untimedWarnings({ commands }: Trace): Warning[] {
  let count = 0;
  for (let row = 0; row < commands.count; row++) if (ranUntimed(commands, row)) count++;
  const message = `${countOf(count, 'command')} ran without times. The statistics leave such commands out, and their time shows as idle.`;
  return count > 0 ? [{ code: 'untimed-commands', message }] : [];
}

export interface AnalysisOptions {
  /** Those that a narrowed trace had in the whole. */
  iterations?: Iterations | null;
  splitBy?: SplitName;
}

/** Works on any trace: empty, still streaming, or holding only the fields that a file must have. */
export function analyse(trace: Trace, { iterations, splitBy }: AnalysisOptions = {}): Analysis {
  const { commands, meta } = trace;
  const groundwork = groundworkOf(trace);
  const { partial, processes, host, extent, occupancy, scopes, starts } = groundwork;
  const scopeOf = (row: CommandRow): Scope => scopes[processes.indexOf(row)];
  const lacks = (Object.keys(FACTS) as Fact[]).filter((fact) =>
    scopes.some(({ has }) => !has[fact]),
  );
  const { chain, warnings, ...hazards } = followData(trace, host, scopeOf);
  const elapsedNs = extent && extent.endNs - extent.startNs;
  const betweenRepeatsNs = extent?.pauses.totalNs ?? 0;
  const activeNs = elapsedNs === null ? null : elapsedNs - betweenRepeatsNs;
  // The host's clock makes durations too long, and a floor made of them could be beaten.
  const hasFloor = extent && !meta.dependenciesUnknown && !lacks.includes('device-times');
  const floor = hasFloor ? findFloor(trace, chain, occupancy.devices) : null;

  const pauseLabel = meta.part && host.repeatStarts.length === 0 ? 'Outside the range' : undefined;
  const figures: Figures = {
    partial,
    lacks,
    processes: (scopes.length > 1 ? scopes : []).map(({ label, rows, activeNs, working }) => ({
      label,
      commandCount: rows.length,
      activeNs,
      busyNs: working.totalNs,
    })),
    ranks: measureRanks(trace, scopes),
    startNs: extent?.startNs ?? null,
    elapsedNs,
    betweenRepeatsNs,
    repeatStarts: host.repeatStarts,
    repeatsNs: extent?.repeatsNs ?? [],
    iterations: iterations === undefined ? iterationsOf(trace, processes.list, host) : iterations,
    activeNs,
    overlapNs: extent && occupancy.overlapNs,
    idleNs: activeNs === null ? null : activeNs - occupancy.working.totalNs,
    transferNs: occupancy.transferNs,
    busyNs: occupancy.busyNs,
    queues: occupancy.queues,
    ...statisticsByName(trace, splitBy),
    callSites: callSitesOf(trace),
    idleGaps: idleGapsOf(trace, scopes),
    ranges: rangeTotalsOf(trace),
    peakBytes: memoryUseOf(trace)?.peakBytes ?? null,
    starts: { reason: starts.reason, cause: starts.cause, hasOneCause: starts.hasOneCause },
    criticalPath: extent
      ? findCriticalPath(commands, starts, extent, scopeOf, pauseLabel)
      : { rows: new Uint32Array(0), parts: [] },
    floorNs: floor?.ns ?? null,
    floorCause: floor?.cause ?? null,
    ...hazards,
    warnings: [
      ...warnings,
      ...rankWarnings(trace),
      ...(extent && meta.dependenciesUnknown ? [DEPENDENCIES_UNKNOWN] : []),
      ...(extent ? untimedWarnings(trace) : []),
    ],
  };
  const { raised, unchecked, compiling } = collectFindings(
    { trace, figures, host, starts },
    scopes,
  );
  const wall = accountForWall(groundwork, compiling);
  return { ...figures, wall, findings: estimate(groundwork, raised), unchecked };
}
