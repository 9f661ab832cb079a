/**
 * From the log to the whole launch. How often each probe ran is known exactly, so the sample need
 * only tell what one execution costs: that holds where groups do unequal amounts of work.
 */
import { greatest, sum } from 'd3';
import { FLAG } from '../copy/layout.ts';
import { isAccess, type AccessProbe, type KernelCopy, type Probe } from '../copy/model.ts';
import type { DeviceModel } from '../device-models.ts';
import type { Pattern } from '../model.ts';
import type { Grid } from './grid.ts';
import { groupedBy, type Log } from './log.ts';
import {
  distinctIn,
  passesOf,
  shapeOf,
  transactionsOf,
  type Cost,
  type Request,
} from './request.ts';
import type { Placement, Sample } from './sample.ts';

export interface Evidence {
  copy: KernelCopy;
  grid: Grid;
  placements: Placement[];
  executions: number[];
  sample: Sample;
  log: Log;
}

/** Of one probe, for the whole launch. */
export interface Estimate extends Cost {
  executions: number;
  /** By warps. */
  requests: number;
  collisions: number;
  region: number;
  /** Of the commonest kind of request, by cost. Null where the sample never met the probe. */
  pattern: Pattern | null;
}

interface Tally extends Omit<Estimate, 'pattern'> {
  shapes: Map<string, { weight: number; pattern: Pattern }>;
  /** Executions, and cost or requests, of each group. */
  groups: Map<number, [number, number]>;
}

/** On a CPU, the turns of a loop are logged in runs of 2 to this power. */
export const RUN_BITS = 4;
/** A loop of so many turns has left the cache lines of its start before the next work-item comes. */
const LONG_LOOP = 32;

const emptyTally = (): Tally => ({
  ...{ executions: 0, requests: 0, cost: 0, ideal: 0, collisions: 0, region: 0 },
  shapes: new Map(),
  groups: new Map(),
});

export function turnsOf(probe: Probe, executions: number[], at: number): number {
  return isAccess(probe) && probe.loop ? executions[at] / executions[probe.loop.entry] : 1;
}

/** A CPU runs one work-item's loop to its end, unless a barrier makes the work-items take turns. */
function runsAlongTurns({ copy, executions }: Evidence, at: number): boolean {
  const probe = copy.probes[at];
  if (!isAccess(probe) || probe.isAsync || probe.loop?.hasBarrier) return false;
  if (probe.loop) return turnsOf(probe, executions, at) >= LONG_LOOP;
  // A helper may be called from a loop.
  const hasBarriers = copy.work.some(({ operations }) => operations.barriers);
  return !hasBarriers && executions[at] >= LONG_LOOP * executions[0];
}

function costOf(probe: AccessProbe, request: Request, model: DeviceModel): Cost {
  const total = { cost: 0, ideal: 0 };
  for (const { from, bytes } of probe.parts) {
    const part =
      from === 0 ? request : { ...request, addresses: request.addresses.map((at) => at + from) };
    let cost: Cost;
    if (probe.space === 'local' && model.banks)
      cost = passesOf(part, bytes, model, probe.kind === 'load');
    // NVIDIA's constant cache gives one address at a time.
    else if (probe.space === 'constant' && model.name === 'nvidia')
      cost = { cost: distinctIn(part), ideal: 1 };
    else cost = transactionsOf(part, bytes, model.transactionBytes);
    total.cost += cost.cost;
    total.ideal += cost.ideal;
  }
  return total;
}

/** A CPU takes the fields of a struct from the one line that it has fetched. */
function asOnePart(probe: AccessProbe): AccessProbe {
  const from = Math.min(...probe.spans.map((span) => span.from));
  const bytes = Math.max(...probe.spans.map((span) => span.from + span.bytes)) - from;
  return { ...probe, parts: [{ from, bytes }] };
}

function tallyProbe(evidence: Evidence, model: DeviceModel, at: number, events: number[]): Tally {
  const { copy, log, placements } = evidence;
  const given = copy.probes[at];
  const probe = isAccess(given) ? (model.warp ? given : asOnePart(given)) : null;
  const along = !model.warp && runsAlongTurns(evidence, at) ? 'turns' : 'work-items';
  const inRun = 2 ** RUN_BITS;
  const laneOf = (event: number): number =>
    along === 'turns' ? log.key(event) % inRun : log.item(event) % model.lanes;
  const requestOf = (event: number): number =>
    along === 'turns'
      ? log.item(event) * 2 ** 32 + (log.key(event) >>> RUN_BITS)
      : Math.floor(log.item(event) / model.lanes) * 2 ** 32 + log.key(event);
  const bytes = probe ? Math.max(...probe.parts.map((part) => part.bytes)) : 0;
  const tally = emptyTally();

  for (const [group, own] of groupedBy(events, (event) => log.group(event))) {
    const before = probe ? tally.cost : tally.requests;
    for (const together of groupedBy(own, requestOf).values()) {
      together.sort((a, b) => laneOf(a) - laneOf(b));
      const request = {
        lanes: together.map(laneOf),
        addresses: together.map((event) =>
          probe ? placements[log.region(event)].start + log.offset(event) : 0,
        ),
      };
      const { cost, ideal } = probe ? costOf(probe, request, model) : { cost: 1, ideal: 1 };
      tally.requests++;
      tally.cost += cost;
      tally.ideal += ideal;
      if (probe?.kind === 'atomic') tally.collisions += together.length - distinctIn(request);
      const shape = shapeOf(request, bytes);
      const name = probe ? `${shape.kind} ${shape.strideBytes}` : `${together.length}`;
      let known = tally.shapes.get(name);
      if (!known) {
        const offsets = Array<number | null>(model.lanes).fill(null);
        for (const event of together)
          offsets[laneOf(event)] = log.offset(event) + (probe?.parts[0].from ?? 0);
        tally.shapes.set(
          name,
          (known = { weight: 0, pattern: { ...shape, along, bytes, offsets } }),
        );
        tally.region = log.region(together[0]);
      }
      known.weight += cost;
    }
    tally.executions += own.length;
    tally.groups.set(group, [own.length, (probe ? tally.cost : tally.requests) - before]);
  }
  return tally;
}

/** Of a weighted total, at 95% confidence, from how the groups scatter about each probe's mean. */
function errorOf(
  tallies: Tally[],
  { executions, sample, grid }: Evidence,
  weightOf: (at: number) => number,
): number {
  const residuals = new Map<number, number>();
  let total = 0;
  tallies.forEach((tally, at) => {
    if (tally.executions === 0) return;
    const scale = (weightOf(at) * executions[at]) / tally.executions;
    const mean = sum(tally.groups.values(), ([, cost]) => cost) / tally.executions;
    const unseen = Math.sqrt(Math.max(0, 1 - tally.executions / executions[at]));
    total += scale * mean * tally.executions;
    for (const [group, [count, cost]] of tally.groups)
      residuals.set(group, (residuals.get(group) ?? 0) + unseen * scale * (cost - mean * count));
  });
  const groups = Math.min(sample.regular.length, grid.groups);
  const variance =
    (sum(residuals.values(), (each) => each ** 2) * groups) / Math.max(1, groups - 1);
  return total > 0 ? (1.96 * Math.sqrt(variance)) / total : 0;
}

export function estimate(
  evidence: Evidence,
  model: DeviceModel,
): { estimates: Estimate[]; error: number } {
  const { copy, log, sample, executions } = evidence;
  const eventsOf = (groups: number[]): Map<number, number[]> =>
    groupedBy(
      log.select(groups, (event) => log.has(event, FLAG.sampled)),
      (event) => log.probe(event),
    );
  const [regular, extra] = [eventsOf(sample.regular), eventsOf(sample.extra)];
  const tallies = copy.probes.map(({ kind }, at) =>
    kind === 'barrier' || (kind === 'block' && !model.warp)
      ? emptyTally()
      : tallyProbe(evidence, model, at, regular.get(at) ?? extra.get(at) ?? []),
  );
  const estimates = tallies.map((tally, at): Estimate => {
    const scale = tally.executions > 0 ? executions[at] / tally.executions : 0;
    return {
      executions: executions[at],
      requests: scale * tally.requests,
      cost: scale * tally.cost,
      ideal: scale * tally.ideal,
      collisions: scale * tally.collisions,
      region: tally.region,
      pattern: greatest(tally.shapes.values(), ({ weight }) => weight)?.pattern ?? null,
    };
  });

  const instructions = copy.probes.map(() => 0);
  for (const { block, operations } of copy.work)
    instructions[block] += operations.instructions ?? 0;
  const inSpace = (isLocal: boolean) => (at: number) => {
    const probe = copy.probes[at];
    return Number(isAccess(probe) && (probe.space === 'local') === isLocal);
  };
  const errors = [inSpace(false), inSpace(true), (at: number) => instructions[at]].map((weightOf) =>
    errorOf(tallies, evidence, weightOf),
  );
  return { estimates, error: Number(Math.max(...errors).toFixed(5)) };
}
