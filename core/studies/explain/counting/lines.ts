/** Adds the probes' estimates up, by line and in all. */
import { sum } from 'd3';
import { isAccess, type AccessProbe } from '../copy/model.ts';
import type { DeviceModel } from '../device-models.ts';
import { counts, type Access, type Counts, type LineCounts, type Place } from '../model.ts';
import { cyclesOfAccess, cyclesOfWork } from './cycles.ts';
import type { Estimate, Evidence } from './estimate.ts';

type Summed = Exclude<keyof Counts, 'activeLanes'>;
const SUMMED = counts.keyof().options.filter((name) => name !== 'activeLanes');

interface Line extends Place {
  sums: Record<Summed, number>;
  accesses: Access[];
  cycles: number;
  /** Instructions, by work-items and by warps. */
  byLanes: number;
  byWarps: number;
}

const FIELDS: Partial<Record<string, [cost: Summed, ideal: Summed]>> = {
  'global load': ['loadTransactions', 'idealLoadTransactions'],
  'global store': ['storeTransactions', 'idealStoreTransactions'],
  'constant load': ['constantTransactions', 'idealConstantTransactions'],
  'local load': ['localLoadPasses', 'idealLocalLoadPasses'],
  'local store': ['localStorePasses', 'idealLocalStorePasses'],
};

export function accessOf(
  { copy }: Evidence,
  probe: AccessProbe,
  found: Estimate,
): Access | undefined {
  const { text, space, kind } = probe;
  const { executions, pattern, region } = found;
  const [cost, idealCost] = [Math.round(found.cost), Math.round(found.ideal)];
  if (!pattern) return undefined;
  return {
    text,
    memory: copy.regions[region].name,
    space,
    kind,
    executions,
    cost,
    idealCost,
    pattern,
  };
}

function countsOf(lines: Line[], model: DeviceModel): Counts {
  const entries = SUMMED.map((name) => {
    const isDefined = model.banks !== null || !name.endsWith('Passes');
    return [name, isDefined ? Math.round(sum(lines, ({ sums }) => sums[name])) : null];
  });
  const byWarps = sum(lines, (line) => line.byWarps);
  const activeLanes =
    byWarps > 0 ? Number((sum(lines, (line) => line.byLanes) / byWarps).toFixed(3)) : null;
  return counts.parse({ ...Object.fromEntries(entries), activeLanes });
}

/** The kernel's own file first. */
export function inSourceOrder<Each extends Place>(places: Each[], own: string): Each[] {
  const isForeign = ({ file }: Place): number => Number(file !== own);
  return places.toSorted(
    (a, b) => isForeign(a) - isForeign(b) || a.file.localeCompare(b.file) || a.line - b.line,
  );
}

export function sumUp(
  evidence: Evidence,
  estimates: Estimate[],
  model: DeviceModel,
): { lines: LineCounts[]; totals: Counts; cycles: number; countedBytes: number } {
  const { copy, grid, executions } = evidence;
  const byPlace = new Map<string, Line>();
  function lineAt({ file, line }: Place): Line {
    const key = `${line} ${file}`;
    let found = byPlace.get(key);
    if (!found) {
      const sums = Object.fromEntries(SUMMED.map((name) => [name, 0])) as Line['sums'];
      byPlace.set(
        key,
        (found = { file, line, sums, accesses: [], cycles: 0, byLanes: 0, byWarps: 0 }),
      );
    }
    return found;
  }

  for (const work of copy.work.filter(({ block }) => executions[block] > 0)) {
    const [line, block, { operations }] = [lineAt(work), estimates[work.block], work];
    const times = (count = 0): number => count * block.executions;
    for (const name of ['halfFlops', 'floatFlops', 'doubleFlops'] as const) {
      line.sums[name] += times(operations[name]);
      line.sums.flops += times(operations[name]);
    }
    for (const name of ['integerOps', 'costlyOps', 'imageReads', 'imageWrites'] as const)
      line.sums[name] += times(operations[name]);
    line.sums.barriers += (times(operations.barriers) * grid.groups) / executions[0];
    line.cycles += cyclesOfWork(operations, block, model);
    if (block.requests === 0) continue;
    line.byLanes += times(operations.instructions);
    line.byWarps += (operations.instructions ?? 0) * block.requests;
  }

  let countedBytes = 0;
  copy.probes.forEach((probe, at) => {
    const found = estimates[at];
    if (!isAccess(probe) || found.executions === 0) return;
    const line = lineAt(probe);
    const fields = FIELDS[`${probe.space} ${probe.kind}`];
    if (fields) {
      line.sums[fields[0]] += found.cost;
      line.sums[fields[1]] += found.ideal;
    } else {
      line.sums.atomics += found.executions;
      line.sums.atomicCollisions += found.collisions;
    }
    if (probe.space !== 'local') countedBytes += found.cost * model.transactionBytes;
    line.cycles += cyclesOfAccess(probe, found, model);
    const access = accessOf(evidence, probe, found);
    if (access) line.accesses.push(access);
  });

  const lines = inSourceOrder([...byPlace.values()], copy.file);
  const cycles = sum(lines, (line) => line.cycles);
  return {
    lines: lines.map((each) => {
      const { file, line, accesses } = each;
      return { file, line, ...countsOf([each], model), accesses, share: each.cycles / cycles || 0 };
    }),
    totals: countsOf(lines, model),
    cycles,
    countedBytes: Math.round(countedBytes),
  };
}
