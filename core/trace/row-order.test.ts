import { expect, test } from 'vitest';
import { analyse } from '../analysis/analyse.ts';
import { read, written } from '../formats/testing/files.ts';
import { makeTrace } from './testing/make-trace.ts';

const TURNS = 60;

/** One thread launches in OpenCL and CUDA by turns, and each API's commands arrive ten at a time. */
function withBothApis() {
  const commands = Array.from({ length: 2 * TURNS }, (_, id) => {
    const queue = Math.floor(id / 10) % 2;
    const queued = 100 * (10 * Math.floor(id / 20) + (id % 10)) + 50 * queue;
    return { name: ['opencl', 'cuda'][queue], queue, queued, start: queued + 20, end: queued + 30 };
  });
  return makeTrace({
    devices: ['NVIDIA CUDA', 'CUDA'].map((platform, id) => ({
      id,
      platform,
      name: 'GPU',
      timing: 'device',
    })),
    queues: [{ device: 0 }, { device: 1 }],
    commands,
    hostCalls: commands.map(({ queue, queued }, command) => ({
      ...{ kind: 'enqueue', name: ['clEnqueueNDRangeKernel', 'cuLaunchKernel'][queue] },
      ...{ command, start: queued, end: queued + 10 },
    })),
  });
}

test('the commands of two APIs stand in the order of their calls, also when saved', async () => {
  const trace = withBothApis();
  expect([...trace.commands.id.subarray(0, 4)]).toEqual([0, 10, 1, 11]);
  expect((await read(written(trace, 'json'))).commands.id).toEqual(trace.commands.id);
  const { iterations, wall } = analyse(trace);
  expect(iterations?.count).toBe(TURNS);
  expect(wall.parts.find(({ name }) => name === 'calls')?.label).toBe('Other calls');
});

test('a callback that enqueues inside a call keeps its number, whatever the stamps say', () => {
  const { commands } = makeTrace({
    commands: [{ queued: 20 }, { queued: 10 }],
    hostCalls: [
      { kind: 'enqueue', command: 0, start: 5, end: 8 },
      { kind: 'enqueue', command: 1, start: 0, end: 30 },
    ],
  });
  expect([...commands.id]).toEqual([0, 1]);
});
