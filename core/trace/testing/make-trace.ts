import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { blankCommand, blankHostCall, TraceBuilder } from '../builder.ts';
import { CallCode, NONE, StatusCode, TypeCode, type Trace } from '../model.ts';
import { StackBuilder } from '../stacks.ts';

/**
 * A trace from commands and host calls written as in a trace file, with defaults for all that is
 * left out: ids count up, the type is `kernel`, and queues are in order on one device. A `stack`
 * of a call or a buffer is a list of frames, outermost first, each an object or `function file:line`.
 */
export function makeTrace({
  commands = [],
  hostCalls = [],
  ranges = [],
  buffers = [],
  queues,
  ...header
} = {}): Trace {
  const used = [
    ...new Set(commands.map((command) => (command.queue === undefined ? 0 : command.queue))),
  ].filter((id) => id !== null);
  const allQueues = (queues ?? used.sort((a, b) => a - b).map((id) => ({ id }))).map(
    (queue, id) => ({ id, device: 0, outOfOrder: false, ...queue }),
  );
  const queueIndex = (id) => allQueues.findIndex((queue) => queue.id === id);
  const builder = new TraceBuilder();
  const stacks = new StackBuilder();
  const stackIndex = (frames = []) =>
    stacks.add(
      frames.map((frame) => {
        if (typeof frame !== 'string') return frame;
        const [name, file, line] = frame.split(/[ :]/);
        return file ? { function: name, file, line: Number(line) } : { function: name };
      }),
    );
  commands.forEach(
    (
      { type = 'kernel', queue = type === 'user' ? null : 0, global, local, offset, ...command },
      id,
    ) => {
      builder.addCommand({
        id: command.id ?? id,
        queue: queueIndex(queue),
        type: TypeCode[type],
        status: StatusCode[command.status ?? 'complete'],
        name: builder.dictionary.nameIndex(command.name ?? type),
        traits: builder.dictionary.traitsIndex({
          ...command,
          range: global && { global, local, offset },
        }),
        ...Object.fromEntries(
          ['bytes', 'queued', 'submit', 'start', 'end', 'complete'].map((key) => [
            key,
            command[key] ?? NaN,
          ]),
        ),
      });
      for (const awaited of command.waitsFor ?? []) builder.addWait(awaited);
    },
  );
  for (const {
    kind = 'other',
    name = kind,
    thread = 0,
    start,
    end,
    command,
    queue,
    stack,
    waitsFor = [],
  } of hostCalls) {
    builder.addHostCall({
      thread,
      kind: CallCode[kind],
      name: builder.dictionary.nameIndex(name),
      start,
      end: end ?? NaN,
      command: command ?? NaN,
      stack: stackIndex(stack),
      queue: queueIndex(queue),
    });
    for (const awaited of waitsFor) builder.addHostWait(awaited);
  }
  for (const { name, domain, thread = 0, start, end } of ranges) {
    builder.ranges.add({
      thread,
      name: builder.dictionary.nameIndex(name),
      domain: domain === undefined ? NONE : builder.dictionary.nameIndex(domain),
      start,
      end: end ?? NaN,
    });
  }
  const threadCount = [...hostCalls, ...ranges].reduce(
    (count, call) => Math.max(count, (call.thread ?? 0) + 1),
    0,
  );
  return builder.finish({
    devices: [{ id: 0, name: 'Test device', timing: 'device' }],
    queues: allQueues,
    threads: Array.from({ length: threadCount }, (_, id) => ({ id, name: `thread ${id}` })),
    buffers: buffers.map((buffer) =>
      buffer.stack ? { ...buffer, stack: stackIndex(buffer.stack) } : buffer,
    ),
    ...stacks.tables(),
    ...header,
  });
}

const KERNELS = [
  'advect',
  'diffuse',
  'project',
  'reduce_max',
  'boundary',
  'gather',
  'scatter',
  'blur_rows',
  'blur_columns',
  'tonemap',
  'histogram',
  'prefix_sum',
];
const CHAINS = 8;

/**
 * A seeded, realistic trace of any size: eight chains of upload, kernels and download on four
 * queues (one out of order), with wait lists, buffer accesses, mixed names and the host's calls.
 */
export function syntheticTrace(count: number, { seed = 1, withHostCalls = true } = {}): Trace {
  const generator = xoroshiro128plus(seed);
  const between = (low, high) => Math.round(low + (high - low) * uniformFloat64(generator));
  const builder = new TraceBuilder();
  const { dictionary } = builder;
  builder.commands.reserve(count);
  if (withHostCalls) builder.hostCalls.reserve(count);

  const chains = Array.from({ length: CHAINS }, (_, buffer) => {
    const bytes = 4096 << buffer;
    const whole = [{ buffer, offset: 0, bytes }];
    const step = (type, name, queue, call, traits) => ({
      type: TypeCode[type],
      queue,
      bytes: type === 'kernel' ? NaN : bytes,
      name: dictionary.nameIndex(name),
      call: dictionary.nameIndex(call),
      traits: dictionary.traitsIndex(traits),
    });
    const kernel = (index) =>
      step(
        'kernel',
        KERNELS[(buffer * 3 + index) % KERNELS.length],
        1 + (buffer % 2),
        'clEnqueueNDRangeKernel',
        { range: { global: [bytes / 4], local: [64] }, reads: whole, writes: whole },
      );
    const steps = [
      step('write', `buffer${buffer}`, 0, 'clEnqueueWriteBuffer', { reads: [], writes: whole }),
      ...[0, 1, 2].map(kernel),
      step('read', `buffer${buffer}`, 3, 'clEnqueueReadBuffer', { reads: whole, writes: [] }),
    ];
    return { bytes, steps, next: 0, lastId: NONE, lastEnd: 0 };
  });

  const queueFree = [0, 0, 0, 0];
  const command = blankCommand();
  const call = blankHostCall();
  let hostNow = 0;
  for (let id = 0; id < count; id++) {
    const chain = chains[between(0, CHAINS - 1)];
    const step = chain.steps[chain.next++ % chain.steps.length];
    const callStart = Math.max(hostNow + between(200, 2000), chain.lastEnd - 400_000);
    hostNow = callStart + between(1500, 5000);
    const outOfOrder = step.queue === 2;
    const rare = between(0, 50_000) === 0 ? 200 : 1;
    command.id = id;
    command.queue = step.queue;
    command.type = step.type;
    command.name = step.name;
    command.traits = step.traits;
    command.bytes = step.bytes;
    command.queued = callStart + 500;
    command.submit = hostNow + between(0, 1000);
    command.start =
      Math.max(command.submit, chain.lastEnd, outOfOrder ? 0 : queueFree[step.queue]) +
      between(300, 3000);
    command.end =
      command.start +
      (step.type === TypeCode.kernel
        ? between(4000, 40_000) * rare
        : between(1000, 2000) + Math.round(chain.bytes / 12));
    builder.addCommand(command);
    if (chain.lastId !== NONE) builder.addWait(chain.lastId);
    chain.lastId = id;
    chain.lastEnd = queueFree[step.queue] = command.end;
    if (!withHostCalls) continue;
    call.name = step.call;
    call.start = callStart;
    call.end = hostNow;
    call.command = id;
    builder.addHostCall(call);
  }
  return builder.finish({
    origin: 1798176144678665408n,
    devices: [{ id: 0, name: 'Synthetic device', timing: 'device', type: 'gpu' }],
    queues: queueFree.map((_, id) => ({ id, device: 0, outOfOrder: id === 2 })),
    buffers: chains.map(({ bytes }, id) => ({ id, name: `buffer${id}`, bytes })),
    threads: withHostCalls ? [{ id: 0, name: 'main' }] : [],
    meta: { title: `synthetic ${count}` },
  });
}
