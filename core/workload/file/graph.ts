import { dependenciesOf } from '../ordering/dependencies.ts';
import type { Operation } from '../plan/model.ts';
import { vectorLayout } from '../program/layout.ts';
import type { ProgramInfo } from '../program/model.ts';
import { formatBytes } from '../../base/units.ts';
import { listAt } from '../../trace/model.ts';
import type { Environment } from './environment.ts';
import type { WorkloadFile } from './parse.ts';
import { resolveWorkload } from './resolve.ts';
import type { DeviceFacts } from './scope.ts';

export interface GraphNode {
  label: string;
  type: Operation['type'];
  /** Its NDRange, or what it moves. */
  detail: string;
  /** The length of the longest chain of steps before it. */
  level: number;
}

export interface WorkloadGraph {
  /** The first steps, up to `maxNodes`. */
  nodes: GraphNode[];
  edges: [from: number, to: number][];
  stepCount: number;
  parameters: Record<string, number>;
}

export interface GraphOptions {
  /** From the inspect job. Without them, a kernel counts as changing each buffer in its "args". */
  programs?: ProgramInfo[];
  device?: DeviceFacts;
  parameters?: Record<string, string>;
  maxNodes?: number;
}

const PLAIN_DEVICE: DeviceFacts = {
  type: 'cpu',
  computeUnits: 4,
  maxWorkGroupSize: 256,
  maxWorkItemSizes: [256, 256, 256],
  localMemoryBytes: 2 ** 15,
  globalMemoryBytes: 2 ** 42,
  maxAllocationBytes: 2 ** 40,
};

function detailOf(operation: Operation, withSizes: boolean): string {
  if (operation.type === 'kernel') return operation.range.global.join(' × ');
  const range = 'range' in operation ? operation.range : 'to' in operation ? operation.to : null;
  if (!range) return '';
  return withSizes ? `${range.memory}, ${formatBytes(range.bytes)}` : range.memory;
}

/** A workload's steps and their dependencies, found without running anything. */
export function workloadGraph(file: WorkloadFile, options: GraphOptions = {}): WorkloadGraph {
  const { device = PLAIN_DEVICE, programs = null, parameters, maxNodes = 500 } = options;
  // Structs' and files' true sizes need the device and the disk, and do not change who waits for whom.
  let sizesKnown = true;
  const environment: Environment = {
    device,
    parameters,
    programs,
    approximate: true,
    layoutOf() {
      sizesKnown = false;
      return vectorLayout('float');
    },
    dataFile() {
      sizesKnown = false;
      return { countOf: () => 2 ** 30, size: [1024, 1024] };
    },
  };
  const workload = resolveWorkload(file, environment);
  const { predecessors, level } = dependenciesOf(workload);
  const nodes = workload.steps.slice(0, maxNodes).map(({ operation }, step) => ({
    label: operation.name,
    type: operation.type,
    detail: detailOf(operation, sizesKnown),
    level: level[step],
  }));
  const edges = nodes.flatMap((_, to) =>
    Array.from(listAt(predecessors, to), (from): [number, number] => [from, to]),
  );
  return { nodes, edges, stepCount: workload.steps.length, parameters: workload.parameters };
}
