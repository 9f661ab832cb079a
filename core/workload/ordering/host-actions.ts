/** The host's own part in a workload: what it waits for, and when it is busy. */
import { listAt, NONE } from '../../trace/model.ts';
import type { HostAction } from '../plan/model.ts';
import type { StatedHostAction } from '../plan/workload.ts';
import type { Graph } from './graph.ts';
import type { Schedule } from './ordering.ts';

/** A flush costs a few microseconds, which only longer work on the host repays. */
const WORTH_A_FLUSH_NS = 100_000;

function isAlwaysKept({ needs, busyNs }: StatedHostAction): boolean {
  return needs.length > 0 || busyNs > 0;
}

/**
 * Raises levels so that, level by level, no step is enqueued on the other side of the host's work
 * or of a download that it needs: either may have made the step's data.
 */
export function behindHostActions(graph: Graph, actions: StatedHostAction[] = []): Graph {
  const pauses = new Set(actions.filter(isAlwaysKept).map(({ after }) => after));
  if (pauses.size === 0) return graph;
  const level = new Uint32Array(graph.level.length);
  let [floor, highest] = [0, 0];
  for (let step = 0; step < level.length; step++) {
    if (pauses.has(step)) floor = highest;
    level[step] = listAt(graph.predecessors, step).reduce(
      (most, other) => Math.max(most, level[other] + 1),
      floor,
    );
    highest = Math.max(highest, level[step]);
  }
  return { ...graph, level };
}

/** The actions that an ordering keeps, by commands. It flushes the queues that would lie idle in them. */
export function planHostActions(
  stated: StatedHostAction[],
  { commands, commandOf }: Schedule,
  isAsWritten: boolean,
): HostAction[] {
  const unflushed = new Map<number, number>();
  let [step, after] = [0, 0];
  return stated
    .filter((action) => isAsWritten || isAlwaysKept(action))
    .map(({ after: steps, waitsFor, needs, busyNs }) => {
      for (; step < steps; step++) {
        const command = commandOf[step];
        const { queue } = commands[command];
        after = Math.max(after, command + 1);
        if (queue !== NONE) unflushed.set(queue, Math.max(command, unflushed.get(queue) ?? 0));
      }
      if (!isAsWritten && (needs.length > 0 || busyNs >= WORTH_A_FLUSH_NS)) {
        for (const latest of unflushed.values()) commands[latest].then ??= 'flush';
        unflushed.clear();
      }
      const awaited = (isAsWritten ? waitsFor : needs).map((each) => commandOf[each]);
      return { after, waitsFor: awaited, busyNs };
    });
}
