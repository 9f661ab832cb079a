import { expect, test } from 'vitest';
import type { StackFrame } from '../../trace/host-model.ts';
import { resolveStacks } from './stack-frames.ts';

const MAIN = { function: 'main', file: 'a.cu', line: 30 };
const SHIM = { function: 'add<int>', file: 'a.cu', line: 4 };
const STUB = { function: '__device_stub__Z3addIiEvPT_', file: 'a.cudafe1.stub.c', line: 3 };
const RUNTIME = [{ function: 'cudaLaunchKernel' }, { function: 'libcudart_static_5d8e' }];

function ownOf(...stack: StackFrame[]) {
  const { frames } = resolveStacks([{ native: [], python: [] }], () => [...stack, ...RUNTIME]);
  return frames.map((frame) => (frame.wrapper ? '' : frame.function));
}

test('a CUDA launch is told by the line with the chevrons, whatever was inlined', () => {
  expect(ownOf(MAIN, SHIM, STUB)).toEqual(['main', '', '', '']);
  expect(ownOf(MAIN, { ...SHIM, function: 'main' }, { ...STUB, inlined: true })).toEqual([
    'main',
    '',
    '',
    '',
  ]);
  expect(ownOf(MAIN, STUB)).toEqual(['main', '', '']);
});

test('a function of the program keeps its calls, though it is named like the runtime’s', () => {
  const own = { function: 'cudaStep', file: 'a.cu', line: 12 };
  const inHeader = { function: 'cudaMallocHost', file: '/usr/include/cuda_runtime.h', line: 575 };
  expect(ownOf(MAIN, own, inHeader)).toEqual(['main', 'cudaStep', '', '']);
});
