import { inputError } from '../../base/errors.ts';
import { formatCount } from '../../base/units.ts';
import { withRoom } from '../../trace/columns.ts';
import { NONE, type RowLists } from '../../trace/model.ts';
import { WORKLOAD_LIMITS } from '../plan/limits.ts';

/**
 * No known method removes every implied edge of every graph in n log n. The search for them gets
 * this many visits, and an edge that it had no visits left for is kept, which is always safe.
 */
const FIRST_VISITS = 20_000_000;
const VISITS_PER_NODE = 64;

export interface Graph {
  /** For each node, the earlier nodes that it directly follows, in rising order. */
  predecessors: RowLists;
  /** The length of the longest path that leads to each node. */
  level: Uint32Array;
}

class ListBuilder {
  readonly starts: Uint32Array;
  values = new Uint32Array(0);
  size = 0;

  constructor(rows: number) {
    this.starts = new Uint32Array(rows + 1);
  }

  set(row: number, list: readonly number[]): void {
    this.values = withRoom(this.values, this.size + list.length);
    for (const value of list) this.values[this.size++] = value;
    this.starts[row + 1] = this.size;
  }
}

/** Builds a graph node by node, and leaves out each edge that other edges imply. */
export class GraphBuilder {
  private readonly kept: ListBuilder;
  /** Implied edges too: they are shortcuts, which keep later searches short. */
  private readonly given: ListBuilder;
  private readonly level: Uint32Array;
  private readonly firstSuccessor: Int32Array;
  /** The latest node that had this one as a candidate, and the latest found to follow it anyway. */
  private readonly candidateOf: Int32Array;
  private readonly reachedFrom: Int32Array;
  private visitsLeft = FIRST_VISITS;
  private node = 0;

  constructor(nodes: number) {
    this.kept = new ListBuilder(nodes);
    this.given = new ListBuilder(nodes);
    this.level = new Uint32Array(nodes);
    this.firstSuccessor = new Int32Array(nodes).fill(NONE);
    this.candidateOf = new Int32Array(nodes).fill(NONE);
    this.reachedFrom = new Int32Array(nodes).fill(NONE);
  }

  /** Adds the next node, after `earlier` (repeats allowed), and returns the edges that it keeps. */
  add(earlier: readonly number[]): number[] {
    const { node, candidateOf, reachedFrom, firstSuccessor, level } = this;
    const candidates: number[] = [];
    for (const other of earlier) {
      if (other === node || candidateOf[other] === node) continue;
      candidateOf[other] = node;
      candidates.push(other);
      level[node] = Math.max(level[node], level[other] + 1);
    }
    if (this.given.size + candidates.length > WORKLOAD_LIMITS.dependencies) {
      throw inputError(
        `The steps have more than ${formatCount(WORKLOAD_LIMITS.dependencies)} dependencies, which is the limit.`,
        'Put a barrier step between the steps that write a buffer in parts and those that read all of it.',
      );
    }
    this.visitsLeft += VISITS_PER_NODE;
    let direct = candidates;
    if (candidates.length > 1) {
      this.markImplied(candidates.sort((a, b) => a - b));
      direct = candidates.filter((other) => reachedFrom[other] !== node);
    }
    for (const other of direct) if (firstSuccessor[other] === NONE) firstSuccessor[other] = node;
    this.given.set(node, candidates);
    this.kept.set(node, direct);
    this.node++;
    return direct;
  }

  /** Whether a search of so many visits finds `target` among `nodes` or their ancestors. */
  follows(nodes: readonly number[], target: number, visits: number): boolean {
    const { starts, values } = this.given;
    const pending = new Set(nodes);
    for (const from of pending) {
      if (from === target) return true;
      if (from < target || from === this.node) continue;
      for (let at = starts[from + 1] - 1; at >= starts[from] && values[at] >= target; at--) {
        if (visits-- === 0) return pending.has(target);
        pending.add(values[at]);
      }
    }
    return false;
  }

  finish(): Graph {
    const { starts, values, size } = this.kept;
    return { predecessors: { starts, values: values.subarray(0, size) }, level: this.level };
  }

  /** Walks back from all candidates at once, until no further one can be among their ancestors. */
  private markImplied(candidates: number[]): void {
    const { node, candidateOf, reachedFrom, firstSuccessor, level } = this;
    const { starts, values } = this.given;
    const latest = candidates[candidates.length - 1];
    let sought = 0;
    let lowestNode = Infinity;
    let lowestLevel = Infinity;
    for (const other of candidates) {
      if (firstSuccessor[other] === NONE || firstSuccessor[other] > latest) continue;
      sought++;
      lowestNode = Math.min(lowestNode, firstSuccessor[other]);
      lowestLevel = Math.min(lowestLevel, level[other] + 1);
    }

    const pending = [...candidates];
    for (let next = 0; next < pending.length && sought > 0 && this.visitsLeft > 0; next++) {
      const from = pending[next];
      if (from < lowestNode || level[from] < lowestLevel) continue;
      this.visitsLeft -= 1 + starts[from + 1] - starts[from];
      for (let at = starts[from]; at < starts[from + 1]; at++) {
        const ancestor = values[at];
        if (reachedFrom[ancestor] === node) continue;
        reachedFrom[ancestor] = node;
        if (candidateOf[ancestor] === node) sought--;
        else pending.push(ancestor);
      }
    }
  }
}

/** The nodes level by level, and in their own order within a level. */
export function byLevel(level: Uint32Array): Uint32Array {
  const next = new Uint32Array(level.length + 1);
  for (const value of level) next[value + 1]++;
  for (let value = 1; value < next.length; value++) next[value] += next[value - 1];
  const order = new Uint32Array(level.length);
  level.forEach((value, node) => (order[next[value]++] = node));
  return order;
}
