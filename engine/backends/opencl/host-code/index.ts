import type { HostAction, Plan, PlanCommand } from '#core/workload/plan/model.ts';
import type { ProgramInfo } from '#core/workload/program/model.ts';
import { formatDuration } from '#core/base/units.ts';
import type { Workload } from '#core/workload/plan/workload.ts';
import { EnqueueWriter } from './enqueues.ts';
import { Resources } from './resources.ts';
import {
  commentText,
  connectionsNote,
  indented,
  leftOut,
  MAX_COMMANDS,
} from '../../shared/host-fields.ts';

const PINNED_HELPER = `// Pinned host memory is a buffer that the driver allocates, mapped once and kept mapped.
char *allocate_pinned(cl_context context, cl_command_queue queue, size_t bytes, cl_mem *owner) {
  *owner = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
  return clEnqueueMapBuffer(queue, *owner, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL,
                            NULL, NULL);
}
`;

function eachQueue({ queues }: Plan, call: string): string {
  return queues.length === 1
    ? `CHECK(${call}(queues[0]));`
    : `for (int i = 0; i < ${queues.length}; i++) CHECK(${call}(queues[i]));`;
}

function queueCreation({ queues }: Plan): string[] {
  return queues.flatMap(({ device, outOfOrder, name }, index) => [
    `queues[${index}] = clCreateCommandQueue(context, devices[${device}], ${outOfOrder ? 'CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE' : 0}, &status);${name ? ` // ${commentText(name)}` : ''}`,
    'CHECK(status);',
  ]);
}

/** Only the commands that are waited for get an event. */
function eventsOf(commands: PlanCommand[], actions: HostAction[]): Map<number, string> {
  const awaited = new Set([...commands, ...actions].flatMap(({ waitsFor }) => waitsFor));
  const owners = [...commands.keys()].filter(
    (index) => awaited.has(index) || commands[index].operation.type === 'user',
  );
  return new Map(owners.map((index, event) => [index, `events[${event}]`]));
}

function enqueueSequence(plan: Plan, resources: Resources): string[] {
  const commands = plan.commands.slice(0, MAX_COMMANDS);
  const actions = plan.hostActions?.filter(({ after }) => after <= commands.length) ?? [];
  const events = eventsOf(commands, actions);
  const writer = new EnqueueWriter(resources);
  const lines: string[] = [];
  // A clFinish would never return while a user event before it is still open.
  const userEventsToSet: string[] = [];
  function actOnHost(enqueued: number): void {
    for (const { waitsFor, busyNs } of actions.filter(({ after }) => after === enqueued)) {
      if (waitsFor.length > 0) lines.push(...userEventsToSet.splice(0));
      for (const awaited of waitsFor)
        lines.push(`CHECK(clWaitForEvents(1, &${events.get(awaited)}));`);
      if (busyNs > 0) lines.push(`// The host's own work: ${formatDuration(busyNs)}`);
    }
  }

  for (const [index, { operation, queue, waitsFor, then }] of commands.entries()) {
    actOnHost(index);
    const event = events.get(index);
    if (operation.type === 'user') {
      lines.push(`${event} = clCreateUserEvent(context, &status);`, 'CHECK(status);');
      userEventsToSet.push(
        `CHECK(clSetUserEventStatus(${event}, ${operation.status || 'CL_COMPLETE'})); // was timed ${formatDuration(operation.delayNs)} after its creation`,
      );
      continue;
    }
    const awaited = waitsFor.map((earlier) => events.get(earlier));
    const list = awaited.length > 1 ? `(cl_event[]){${awaited.join(', ')}}` : `&${awaited[0]}`;
    const waits = awaited.length > 0 ? `${awaited.length}, ${list}` : '0, NULL';
    lines.push(
      ...writer.statements(
        operation,
        `queues[${queue}]`,
        `${waits}, ${event ? `&${event}` : 'NULL'}`,
      ),
    );
    if (then === 'finish')
      lines.push(...userEventsToSet.splice(0), `CHECK(clFinish(queues[${queue}]));`);
    if (then === 'flush') lines.push(`CHECK(clFlush(queues[${queue}]));`);
  }
  actOnHost(commands.length);

  return [
    'cl_int status = CL_SUCCESS;',
    ...(events.size > 0 ? [`cl_event events[${events.size}];`] : []),
    ...(writer.mapCount > 0 ? [`void *mapped[${writer.mapCount}];`] : []),
    ...(commands.some(({ operation }) => operation.type === 'user')
      ? [
          'cl_context context;',
          'CHECK(clGetCommandQueueInfo(queues[0], CL_QUEUE_CONTEXT, sizeof context, &context, NULL));',
        ]
      : []),
    ...lines,
    ...leftOut(plan),
    eachQueue(plan, 'clFlush'),
    ...userEventsToSet,
    eachQueue(plan, 'clFinish'),
    ...(events.size > 0
      ? [`for (int i = 0; i < ${events.size}; i++) CHECK(clReleaseEvent(events[i]));`]
      : []),
    'return status;',
  ];
}

/** The plan's queues and enqueue sequence as a C99 file. */
export function hostCodeOf(
  plan: Plan,
  { title, memories }: Pick<Workload, 'title' | 'memories'>,
  programs: ProgramInfo[],
  hardwareQueues: number | undefined,
): string {
  const pinned = plan.hostMemory === 'pinned';
  const resources = new Resources(memories, programs, pinned);
  const sequence = enqueueSequence(plan, resources);
  const queues = `cl_command_queue queues[${Math.max(1, plan.queues.length)}]`;
  return `// ${commentText(title)}, ordered as ${plan.ordering}
${connectionsNote(hardwareQueues)}#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define CHECK(call) do { cl_int result = (call); if (result != CL_SUCCESS) return result; } while (0)

${resources.declaration()}

${pinned ? `${PINNED_HELPER}\n` : ''}cl_int create_queues(cl_context context, const cl_device_id *devices, ${queues}) {
${indented(['cl_int status = CL_SUCCESS;', ...queueCreation(plan), 'return status;'])}
}

cl_int run_workload(const struct resources *r, ${queues}) {
${indented(sequence)}
}
`;
}
