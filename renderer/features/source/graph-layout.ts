import { Graph, layout } from '@dagrejs/dagre';
import type { GraphNode, WorkloadGraph } from '#core/workload/file/graph.ts';

export const NODE_HEIGHT = 34;
const CHARACTER_WIDTH = 6.2;
const MARGIN = 12;

export interface Point {
  x: number;
  y: number;
}

export interface GraphLayout {
  width: number;
  height: number;
  /** Each at its centre. */
  nodes: (GraphNode & Point & { width: number })[];
  edges: Point[][];
}

/** A transfer is named after its buffer, so "write a" over "4 MiB" says more than "a" twice. */
function withVerb(node: GraphNode): GraphNode {
  const { type, label, detail } = node;
  if (type === 'kernel' || label.startsWith(type)) return node;
  const rest = detail.split(', ').filter((part) => part !== label);
  return { ...node, label: `${type} ${label}`, detail: rest.join(', ') };
}

/** The pane is tall and narrow: many short chains lie in rows, and one long chain runs downwards. */
export function layOut(graph: WorkloadGraph): GraphLayout {
  const [across, down] = [layOutTowards('LR', graph), layOutTowards('TB', graph)];
  return across.width < down.width ? across : down;
}

function layOutTowards(rankdir: 'LR' | 'TB', { nodes, edges }: WorkloadGraph): GraphLayout {
  const graph = new Graph();
  graph.setGraph({ rankdir, nodesep: 8, ranksep: 24, marginx: MARGIN, marginy: MARGIN });
  const boxes = nodes.map(withVerb).map((node) => {
    const characters = Math.max(node.label.length * 1.1, node.detail.length);
    return { ...node, x: 0, y: 0, width: 20 + characters * CHARACTER_WIDTH, height: NODE_HEIGHT };
  });
  const lines = edges.map(() => ({ points: [] as Point[] }));
  boxes.forEach((box, index) => graph.setNode(String(index), box));
  edges.forEach(([from, to], index) => graph.setEdge(String(from), String(to), lines[index]));
  layout(graph);
  return {
    width: Math.max(0, ...boxes.map(({ x, width }) => x + width / 2)) + MARGIN,
    height: Math.max(0, ...boxes.map(({ y }) => y + NODE_HEIGHT / 2)) + MARGIN,
    nodes: boxes,
    edges: lines.map(({ points }) => points),
  };
}
