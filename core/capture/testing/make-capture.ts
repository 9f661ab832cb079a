import { TraceCollector } from '../collector.ts';
import type { CaptureEvent } from '../events.ts';

function listsOf(lists: number[][]) {
  const starts = [0];
  for (const list of lists) starts.push(starts.at(-1) + list.length);
  return { starts: Uint32Array.from(starts), values: Uint32Array.from(lists.flat()) };
}

/** Commands on one in-order queue, each enqueued `at` a host time. One without `seenAt` never ends. */
export function captureOf(commands, { finishes = [], platform = undefined } = {}): CaptureEvent[] {
  const finished = commands
    .map((command, id) => ({ ...command, id }))
    .filter(({ seenAt }) => seenAt !== undefined);
  return [
    {
      kind: 'describe',
      hostOrigin: 1000n,
      devices: [{ id: 0, name: 'Test device', platform }],
      queues: [{ id: 0, device: 0, outOfOrder: false }],
      threads: [{ id: 0, name: 'main' }],
      commandShapes: commands.map(({ type = 'kernel' }) => ({
        type,
        name: type,
        call: 'clEnqueue',
      })),
      callShapes: [{ name: 'clFinish', kind: 'finish' }],
    },
    {
      kind: 'enqueued',
      shape: Uint32Array.from(commands.keys()),
      queue: Int32Array.from(commands, ({ queue = 0 }) => queue),
      thread: new Uint16Array(commands.length),
      blocking: new Uint8Array(commands.length),
      callStart: Float64Array.from(commands, ({ at }) => at),
      callEnd: Float64Array.from(commands, ({ at }) => at + 500),
      waitsFor: listsOf(commands.map(({ waitsFor = [] }) => waitsFor)),
    },
    {
      kind: 'finished',
      command: Uint32Array.from(finished, ({ id }) => id),
      status: Int32Array.from(finished, ({ status = 0 }) => status),
      stamps: BigUint64Array.from(
        finished.flatMap(({ stamps = [0n, 0n, 0n, 0n] }) => [...stamps, 0n]),
      ),
      seenAt: Float64Array.from(finished, ({ seenAt }) => seenAt),
    },
    {
      kind: 'calls',
      shape: new Uint32Array(finishes.length),
      thread: new Uint16Array(finishes.length),
      start: Float64Array.from(finishes, ([start]) => start),
      end: Float64Array.from(finishes, ([, end]) => end),
      queue: new Int32Array(finishes.length),
      waitsFor: listsOf(finishes.map(() => [])),
    },
  ];
}

export function assemble(commands, options = {}) {
  const collector = new TraceCollector();
  for (const event of captureOf(commands, options)) collector.add(event);
  return collector.finish();
}
