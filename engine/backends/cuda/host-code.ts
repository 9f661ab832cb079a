/** A plan as CUDA C++, to be pasted below the kernels. */
import { formatDuration } from '#core/base/units.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { fillPattern } from '#core/workload/plan/fill-pattern.ts';
import type {
  ArgumentValue,
  KernelOperation,
  MemoryRange,
  Operation,
  Plan,
} from '#core/workload/plan/model.ts';
import type { Workload } from '#core/workload/plan/workload.ts';
import { isFloatingPoint, SCALAR_BYTES } from '#core/workload/program/layout.ts';
import type { TypeLayout } from '#core/workload/program/model.ts';
import { formatScalar, viewOf } from '#core/workload/program/scalars.ts';
import { encodeValue } from '#core/workload/program/values.ts';
import {
  commentText,
  connectionsNote,
  HostFields,
  indented,
  leftOut,
  MAX_COMMANDS,
} from '../shared/host-fields.ts';
import { hardwareQueuesOf } from '../shared/nvidia.ts';
import type { CudaKernel } from './compiler/kernels.ts';
import { gridOf } from './launches.ts';

type Describe = (launch: KernelOperation) => { kernel: CudaKernel; block: number[] };

const NAMED_NUMBERS: Partial<Record<string, string>> = {
  nan: 'NAN',
  inf: 'INFINITY',
  '-inf': '-INFINITY',
};

const FILL_KERNEL = `// cudaMemsetAsync takes single bytes only.
template <size_t kBytes> struct Pattern { unsigned char bytes[kBytes]; };
template <size_t kBytes> __global__ void fill_with(Pattern<kBytes> pattern, char *to, size_t bytes) {
  size_t at = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
  if (at < bytes) to[at] = pattern.bytes[at % kBytes];
}

`;

function literalOf(layout: TypeLayout, view: DataView, at = 0): string {
  const list = (count: number, each: (index: number) => string): string =>
    `{${Array.from({ length: count }, (_, index) => each(index)).join(', ')}}`;
  if (layout.kind === 'struct')
    return list(layout.fields.length, (i) =>
      literalOf(layout.fields[i].layout, view, at + layout.fields[i].offset),
    );
  if (layout.kind === 'array') {
    if (layout.isOpaque) return `{/* your ${commentText(layout.name)} */}`;
    return list(layout.length, (i) =>
      literalOf(layout.element, view, at + i * layout.element.bytes),
    );
  }
  const { scalar, lanes } = layout;
  function lane(index: number): string {
    const text = formatScalar(view, at + index * SCALAR_BYTES[scalar], scalar);
    if (!isFloatingPoint(scalar)) return text + (scalar === 'ulong' && text.length > 18 ? 'u' : '');
    return (
      NAMED_NUMBERS[text] ?? text.replace(/^-?\d+$/, '$&.0') + (scalar === 'double' ? '' : 'f')
    );
  }
  return lanes === 1 ? lane(0) : list(lanes, lane);
}

class Writer {
  readonly fields: HostFields;
  needsFillKernel = false;

  constructor(
    plan: Plan,
    memories: Workload['memories'],
    private readonly describe: Describe,
  ) {
    this.fields = new HostFields(memories, plan.hostMemory === 'pinned', 'cudaMallocHost');
  }

  statements(operation: Operation, stream: string): string[] {
    const copy = (to: string, from: string, bytes: number, way: string) => [
      `CHECK(cudaMemcpyAsync(${to}, ${from}, ${bytes}, cudaMemcpy${way}, ${stream}));`,
    ];
    const host = ({ memory, offset }: MemoryRange): string => this.fields.host(memory, offset);
    switch (operation.type) {
      case 'kernel':
        return [this.launch(operation, stream)];
      case 'write':
        return copy(
          this.device(operation.range),
          host(operation.host ?? operation.range),
          operation.range.bytes,
          'HostToDevice',
        );
      case 'read':
        return copy(
          host(operation.host ?? operation.range),
          this.device(operation.range),
          operation.range.bytes,
          'DeviceToHost',
        );
      case 'copy':
        return copy(
          this.device(operation.to),
          this.device(operation.from),
          operation.from.bytes,
          'DeviceToDevice',
        );
      case 'fill':
        return [this.fill(operation, stream)];
      case 'user':
        return [
          `// A user event was set ${formatDuration(operation.delayNs)} from here, by cudaLaunchHostFunc.`,
        ];
      default:
        return [];
    }
  }

  private device({ memory, offset }: Omit<MemoryRange, 'bytes'>): string {
    const spec = this.fields.specOf(memory);
    if (spec.kind === 'sub-buffer')
      return this.device({ memory: spec.parent, offset: spec.offset + offset });
    const pointer = this.fields.field(
      'char *',
      memory,
      'device',
      `${spec.bytes} bytes from cudaMalloc`,
    );
    return offset === 0 ? pointer : `${pointer} + ${offset}`;
  }

  private fill(operation: Extract<Operation, { type: 'fill' }>, stream: string): string {
    const { range } = operation;
    const pattern = fillPattern(operation, this.fields.specOf(range.memory));
    if (pattern.every((byte) => byte === pattern[0]))
      return `CHECK(cudaMemsetAsync(${this.device(range)}, ${pattern[0]}, ${range.bytes}, ${stream}));`;
    this.needsFillKernel = true;
    const value = `Pattern<${pattern.length}>{{${pattern.join(', ')}}}`;
    return `fill_with<<<${Math.ceil(range.bytes / 256)}, 256, 0, ${stream}>>>(${value}, ${this.device(range)}, ${range.bytes});`;
  }

  private argument(value: ArgumentValue, isPointer: boolean): string {
    if (value.kind === 'memory')
      return `Pointer{${this.device({ memory: value.memory, offset: 0 })}}`;
    if (value.kind !== 'value' || isPointer) return 'nullptr';
    return literalOf(value.layout, viewOf(encodeValue(value.layout, value.value)));
  }

  private launch(launch: KernelOperation, stream: string): string {
    const { kernel, block } = this.describe(launch);
    const parameters = kernel.parameters.map((bytes, parameter) => {
      const parts = kernel.slots.flatMap((slot, at) => {
        if (slot?.parameter !== parameter) return [];
        const text = this.argument(launch.args[at], kernel.info.args[at].kind === 'buffer');
        return { text: slot.enumeration ? `${slot.enumeration}(${text})` : text, slot };
      });
      const texts = parts.map(({ text }) => text).join(', ');
      return parts[0].slot.bytes === bytes ? texts : `{${texts}}`;
    });
    const shared = launch.args.find((value) => value.kind === 'local')?.bytes ?? 0;
    const sizes = [gridOf(launch, block), block].map((each) =>
      each.length > 1 ? `dim3(${each.join(', ')})` : each[0],
    );
    return `${kernel.spelling}<<<${sizes.join(', ')}, ${shared}, ${stream}>>>(${parameters.join(', ')});`;
  }
}

/** Only the commands that another stream or the host waits for get an event. */
function onStreams(plan: Plan, writer: Writer): string[] {
  const commands = plan.commands.slice(0, MAX_COMMANDS);
  const actions = plan.hostActions?.filter(({ after }) => after <= commands.length) ?? [];
  const waitsOf = commands.map(({ waitsFor, queue }) =>
    waitsFor.filter((other) => commands[other].queue !== queue && commands[other].queue >= 0),
  );
  const awaited = [
    ...new Set([...waitsOf.flat(), ...actions.flatMap(({ waitsFor }) => waitsFor)]),
  ].sort((a, b) => a - b);
  const eventOf = (command: number): string => `events[${awaited.indexOf(command)}]`;
  const onHost = (enqueued: number): string[] =>
    actions
      .filter(({ after }) => after === enqueued)
      .flatMap(({ waitsFor, busyNs }) => [
        ...waitsFor.map((command) => `CHECK(cudaEventSynchronize(${eventOf(command)}));`),
        ...(busyNs > 0 ? [`// The host's own work: ${formatDuration(busyNs)}`] : []),
      ]);
  const lines = commands.flatMap(({ operation, queue, then }, index) => {
    const stream = `streams[${Math.max(0, queue)}]`;
    return [
      ...onHost(index),
      ...waitsOf[index].map(
        (other) => `CHECK(cudaStreamWaitEvent(${stream}, ${eventOf(other)}, 0));`,
      ),
      ...writer.statements(operation, stream),
      ...(awaited.includes(index) ? [`CHECK(cudaEventRecord(${eventOf(index)}, ${stream}));`] : []),
      ...(then === 'finish' ? [`CHECK(cudaStreamSynchronize(${stream}));`] : []),
    ];
  });
  const eachEvent = (call: string): string[] =>
    awaited.length > 0 ? [`for (cudaEvent_t &event : events) CHECK(${call});`] : [];
  return [
    ...(awaited.length > 0 ? [`cudaEvent_t events[${awaited.length}];`] : []),
    ...eachEvent('cudaEventCreateWithFlags(&event, cudaEventDisableTiming)'),
    ...lines,
    ...onHost(commands.length),
    ...leftOut(plan),
    `for (int i = 0; i < ${plan.queues.length}; i++) CHECK(cudaStreamSynchronize(streams[i]));`,
    ...eachEvent('cudaEventDestroy(event)'),
  ];
}

/** Each command is captured alone, as a child graph, so that its wait list is all of its order. */
function asGraph(plan: Plan, writer: Writer): string[] {
  const commands = plan.commands.slice(0, MAX_COMMANDS);
  return [
    'cudaGraph_t graph, step;',
    `cudaGraphNode_t nodes[${commands.length}];`,
    'CHECK(cudaGraphCreate(&graph, 0));',
    ...commands.flatMap(({ operation, waitsFor }, index) => [
      'CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));',
      ...writer.statements(operation, 'stream'),
      'CHECK(cudaStreamEndCapture(stream, &step));',
      `CHECK(add_step(graph, &nodes[${index}], step, {${waitsFor.map((other) => `nodes[${other}]`).join(', ')}}));`,
    ]),
    ...leftOut(plan),
    'CHECK(cudaGraphInstantiateWithFlags(launchable, graph, 0));',
    'CHECK(cudaGraphDestroy(graph));',
  ];
}

const ADD_STEP = `cudaError_t add_step(cudaGraph_t graph, cudaGraphNode_t *node, cudaGraph_t step,
                     std::initializer_list<cudaGraphNode_t> after) {
  CHECK(cudaGraphAddChildGraphNode(node, graph, after.begin(), after.size(), step));
  return cudaGraphDestroy(step);
}

`;

export function hostCodeOf(
  plan: Plan,
  { title, memories }: Pick<Workload, 'title' | 'memories'>,
  device: DeviceInfo,
  describe: Describe,
): string {
  const writer = new Writer(plan, memories, describe);
  const body = [
    ...(plan.asGraph ? asGraph : onStreams)(plan, writer),
    'return cudaGetLastError();',
  ];
  const head = plan.asGraph
    ? `${ADD_STEP}// Call it once. Then each run is cudaGraphLaunch(*launchable, stream).
cudaError_t create_graph(const resources *r, cudaStream_t stream, cudaGraphExec_t *launchable)`
    : `// Make each stream with cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking).
cudaError_t run_workload(const resources *r, cudaStream_t streams[${Math.max(1, plan.queues.length)}])`;
  return `// ${commentText(title)}, ordered as ${plan.ordering}. Paste it below the kernels.
${connectionsNote(hardwareQueuesOf(device))}#include <cmath>
#include <initializer_list>

#define CHECK(call) do { cudaError_t result = (call); if (result != cudaSuccess) return result; } while (0)

${writer.fields.declaration()}

// Converts to whichever pointer a kernel takes.
struct Pointer {
  char *at;
  template <class Element> operator Element *() const { return (Element *)at; }
};

${writer.needsFillKernel ? FILL_KERNEL : ''}${head} {
${indented(body)}
}
`;
}
