import { afterEach, expect, test, vi } from 'vitest';
import { hostCodeOf } from './host-code/index.ts';
import { readKernel } from './kernel-info.ts';
import { hardwareQueuesOf, setUpNvidia } from '../shared/nvidia.ts';

const H100 = {
  extensions: ['cl_nv_compiler_options'],
  maxWorkGroupSize: 1024,
  registersPerGroup: 65536,
};

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['Used 8 registers', 1024],
  ['Used 64 registers', 1024],
  ['Used 65 registers', 896],
  ['Used 128 registers', 512],
  ['Used 255 registers', 256],
  ['no figure', 256],
])('a kernel with the log "%s" allows groups of %d', (log, maxWorkGroupSize) => {
  const stated = {
    name: 'k',
    args: [],
    maxWorkGroupSize: 256,
    localMemoryBytes: 1,
    requiredWorkGroupSize: [0],
  };
  expect(readKernel(stated, `Compiling entry function 'k'\n${log}`, H100).limits).toMatchObject({
    maxWorkGroupSize,
    localMemoryBytes: 0,
  });
});

test.each([
  [undefined, 32],
  ['4', 4],
  ['many', undefined],
])('CUDA_DEVICE_MAX_CONNECTIONS=%s gives %s queues at a time', (given, queues) => {
  vi.stubEnv('CUDA_DEVICE_MAX_CONNECTIONS', given);
  setUpNvidia();
  expect([hardwareQueuesOf(H100), hardwareQueuesOf({ extensions: [] })]).toEqual([
    queues,
    undefined,
  ]);
});

test('host code names the connections that it was measured with', () => {
  const plan = { ordering: 'queues:32', hostMemory: 'pageable', queues: [], commands: [] };
  const codeFor = (queues) => hostCodeOf(plan, { title: 't', memories: [] }, [], queues);
  expect(codeFor(32)).toContain('CUDA_DEVICE_MAX_CONNECTIONS=32');
  expect(codeFor(undefined)).not.toContain('CUDA');
});
