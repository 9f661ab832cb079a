import { outOfOrderGranted } from '#core/analysis/blind-spots.ts';
import { describeGap } from '#core/analysis/call-sites/idle-gaps.ts';
import { bufferName } from '#core/analysis/findings/hazards.ts';
import type { Analysis } from '#core/analysis/model.ts';
import { NO_STACK, type StackFrame } from '#core/trace/host-model.ts';
import type { CommandRow, Trace } from '#core/trace/model.ts';
import { callSiteOf } from '#core/trace/stacks.ts';

function siteAsJson(frame: StackFrame | null): Record<string, unknown> | null {
  if (!frame) return null;
  const { function: name = null, file = null, line = null, module = null, offset = null } = frame;
  return { function: name, file, line, module, offset };
}

/** What `--json` prints. Scripts rely on these names. Commands are given by id. */
export function reportAsJson(trace: Trace, analysis: Analysis): Record<string, unknown> {
  const idOf = (row: CommandRow): number => trace.commands.id[row];
  const { wall, iterations } = analysis;
  return {
    commandCount: trace.commands.count,
    partial: analysis.partial.length > 0,
    range: trace.meta.part?.range ?? null,
    wallNs: wall?.ns ?? null,
    wallParts: wall?.parts.map(({ label, ns }) => ({ label, ns })) ?? [],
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
    callSites: analysis.callSites.map(({ frame, count, callCount, deviceNs, hostNs, waitNs }) => ({
      ...siteAsJson(trace.frames[frame]),
      ...{ count, callCount, deviceNs, hostNs, waitNs },
    })),
    idleGaps: analysis.idleGaps.map((gap) => ({
      where: describeGap(trace, gap),
      count: gap.count,
      idleNs: gap.idleNs,
      longestNs: gap.longestNs,
    })),
    ranges: analysis.ranges.byName.map(({ name, count, hostNs, deviceNs }) => ({
      name: trace.names[name],
      count,
      hostNs,
      deviceNs,
    })),
    iterations: iterations && {
      count: iterations.count,
      medianNs: iterations.medianNs,
      warmUpCount: iterations.warmUpCount,
    },
    peakBytes: analysis.peakBytes,
    hazardCount: analysis.hazardCount,
    hazards: analysis.hazards.map(({ rows, ...hazard }) => ({
      commands: rows.map(idOf),
      ...hazard,
      doubt: hazard.doubt ?? null,
      bufferName: bufferName(trace, hazard.buffer),
    })),
    findings: analysis.findings.map(({ rows, stack = NO_STACK, gain, ...finding }) => ({
      ...finding,
      callSite: siteAsJson(callSiteOf(trace, stack)),
      gainNs: gain?.ns ?? null,
      gainCondition: gain?.condition ?? null,
      commands: rows.map(idOf),
    })),
    unchecked: analysis.unchecked,
    warnings: [...trace.warnings, ...analysis.warnings],
  };
}
