import { outOfOrderGranted } from '#core/analysis/blind-spots.ts';
import { bufferName } from '#core/analysis/findings/hazards.ts';
import type { Analysis } from '#core/analysis/model.ts';
import type { CommandRow, Trace } from '#core/trace/model.ts';

/** What `--json` prints. Scripts rely on these names. Commands are given by id. */
export function reportAsJson(trace: Trace, analysis: Analysis): Record<string, unknown> {
  const idOf = (row: CommandRow): number => trace.commands.id[row];
  return {
    commandCount: trace.commands.count,
    partial: analysis.partial.length > 0,
    elapsedNs: analysis.elapsedNs,
    cutShortAtNs: trace.meta.cutShortAtNs ?? null,
    betweenRepeatsNs: analysis.betweenRepeatsNs,
    repeatsNs: analysis.repeatsNs,
    overlapNs: analysis.overlapNs,
    idleNs: analysis.idleNs,
    busyNs: analysis.busyNs,
    floorNs: analysis.floorNs,
    criticalPath: Array.from(analysis.criticalPath.rows, idOf),
    criticalPathParts: analysis.criticalPath.parts,
    processes: trace.processes.map(({ id, name, pid = null, rank = null, host = null }) => ({
      id,
      name,
      pid,
      rank,
      host,
    })),
    ranks: analysis.ranks.map(({ rank, host, deviceNs, hostNs, waitingNs }) => ({
      rank,
      host,
      deviceNs,
      hostNs,
      waitingNs,
    })),
    alignment: trace.meta.alignment ?? null,
    devices: trace.devices,
    queues: trace.queues.map((queue, index) => ({
      ...queue,
      outOfOrder: outOfOrderGranted(queue) ?? null,
      outOfOrderAsked: queue.outOfOrderAsked ?? null,
      ...analysis.queues[index],
      outOfOrderObserved: analysis.queues[index].outOfOrderObserved ?? null,
    })),
    statistics: analysis.statistics.map(({ name, longest, bytesPerSecond, ...figures }) => ({
      name: trace.names[name],
      ...figures,
      longest: idOf(longest),
      bytesPerSecond: bytesPerSecond === 'zero-copy' ? null : bytesPerSecond,
      zeroCopy: bytesPerSecond === 'zero-copy',
    })),
    hazardCount: analysis.hazardCount,
    hazards: analysis.hazards.map(({ rows, ...hazard }) => ({
      commands: rows.map(idOf),
      ...hazard,
      doubt: hazard.doubt ?? null,
      bufferName: bufferName(trace, hazard.buffer),
    })),
    findings: analysis.findings.map(({ rows, ...finding }) => ({
      ...finding,
      commands: rows.map(idOf),
    })),
    unchecked: analysis.unchecked,
    warnings: [...trace.warnings, ...analysis.warnings],
  };
}
