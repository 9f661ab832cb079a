import type { Operation } from '../plan/model.ts';
import type { Workload } from '../plan/workload.ts';
import { AccessHistory, type Read } from './access-history.ts';
import { accessesOf, type Access } from './accesses.ts';
import { GraphBuilder, type Graph } from './graph.ts';
import { behindHostActions } from './host-actions.ts';

export type Steps = Pick<Workload, 'steps' | 'memories' | 'hostActions'>;

interface CellAccess {
  history: AccessHistory;
  from: number;
  to: number;
  writes: boolean;
}

/** Cuts each side of each memory at every offset where an access begins or ends. */
function cellAccesses({ steps, memories }: Steps): Map<Operation, CellAccess[]> {
  const specs = new Map(memories.map((memory) => [memory.name, memory]));
  const result = new Map<Operation, CellAccess[]>();
  const bySide = new Map<string, [Access, CellAccess[]][]>();
  for (const { operation } of steps) {
    if (result.has(operation)) continue;
    const cells: CellAccess[] = [];
    result.set(operation, cells);
    for (const access of accessesOf(operation, specs)) {
      const key = `${access.side} ${access.memory}`;
      const users = bySide.get(key) ?? [];
      bySide.set(key, users);
      users.push([access, cells]);
    }
  }
  for (const users of bySide.values()) {
    const cuts = Float64Array.from(
      new Set(users.flatMap(([{ start, end }]) => [start, end])),
    ).sort();
    const cellAt = new Map(Array.from(cuts, (offset, cell) => [offset, cell]));
    const history = new AccessHistory(cuts.length - 1);
    for (const [{ start, end, writes }, cells] of users) {
      cells.push({ history, from: cellAt.get(start) ?? 0, to: cellAt.get(end) ?? 0, writes });
    }
  }
  return result;
}

function findDependencies(workload: Steps): Graph {
  const accesses = cellAccesses(workload);
  const graph = new GraphBuilder(workload.steps.length);
  let barrier: number | null = null;
  let sinceMarker: number[] = [];

  workload.steps.forEach(({ operation }, step) => {
    if (operation.type === 'user') {
      graph.add([]);
    } else if (operation.type === 'marker' || operation.type === 'barrier') {
      graph.add(sinceMarker);
      sinceMarker = [step];
      if (operation.type === 'barrier') barrier = step;
    } else {
      const earlier: number[] = [];
      const repeated: Read[] = [];
      for (const { history, from, to, writes } of accesses.get(operation) ?? []) {
        if (writes) history.write(from, to, step, earlier);
        else history.read(from, to, step, earlier, repeated);
      }
      for (const { reader, writers } of repeated) {
        const isImplied =
          reader === step ||
          reader < (barrier ?? 0) ||
          graph.follows(earlier, reader, writers.length);
        if (!isImplied) for (const writer of writers) earlier.push(writer);
      }
      graph.add(barrier === null ? earlier : afterBarrier(earlier, barrier, step));
      sinceMarker.push(step);
    }
  });
  return behindHostActions(graph.finish(), workload.hostActions);
}

/** The barrier stands for everything before it, and any step since stands for the barrier. */
function afterBarrier(earlier: number[], barrier: number, step: number): number[] {
  const since = earlier.filter((other) => other > barrier && other !== step);
  return since.length > 0 ? since : [barrier];
}

const known = new WeakMap<Steps['steps'], Graph>();

/**
 * What each step must follow: steps that touch the same bytes, where one of the two writes them.
 * A marker follows all before it, and a barrier also precedes all after it.
 */
export function dependenciesOf(workload: Steps): Graph {
  const graph = known.get(workload.steps) ?? findDependencies(workload);
  known.set(workload.steps, graph);
  return graph;
}
