import { describe, expect, test } from 'vitest';
import { clocksFor, unitReaderFor } from './clocks.ts';
import { findKernel } from '#core/workload/program/find-kernel.ts';
import { timedInBody } from './instrument.ts';

const bodiesOf = (text: string) =>
  findKernel(text, 'k').bodies.map(({ open, close }) => text.slice(open, close + 1));

describe('finding a kernel', () => {
  test('ignores comments, literals, macros and longer names', () => {
    const text = `// kernel void k() { no }
      /* kernel void k() { no } */
      #define M kernel void k() { \\
        no }
      kernel void kk() { no }
      kernel void __attribute__((vec_type_hint(float4))) k(int a) { printf("}\\""); char c = '}'; }`;
    expect(bodiesOf(text)).toEqual([`{ printf("}\\""); char c = '}'; }`]);
  });

  test('finds the definition in each arm of an #if', () => {
    expect(
      bodiesOf('#if A\nkernel void k() { a; }\n#else\nkernel void k() { b; }\n#endif'),
    ).toEqual(['{ a; }', '{ b; }']);
  });

  test('counts a brace that both arms open once', () => {
    const body = '{\n#if A\nfor (;;) {\n#else\nwhile (1) {\n#endif\n}\n}';
    expect(bodiesOf(`kernel void k() ${body}\nvoid other() {}`)).toEqual([body]);
  });

  test('finds no body in a prototype or in text that is cut off', () => {
    expect(bodiesOf('kernel void k(int a);\nvoid f() {}\nkernel void k(int a) { if (a) {')).toEqual(
      [],
    );
  });
});

test('two headers that share a body both gain the parameters, and the body is timed once', () => {
  const { text } = timedInBody(
    '#if A\nkernel void k(void)\n#else\nkernel void k(int a)\n#endif\n{ }',
    'k',
  );
  expect(text).toContain('k(__global ulong* clscope_out, uint clscope_room)');
  expect(text).toContain('k(int a, __global ulong* clscope_out, uint clscope_room)');
  expect(text.match(/CLSCOPE_ENTER/g)).toHaveLength(1);
});

const STANDARD = ['cl_khr_kernel_clock'];

test.each([
  ['NVIDIA CUDA', 'gpu', [], 'x64', ['ptx-timer'], true],
  ['Portable Computing Language', 'cpu', [], 'x64', ['cycle-counter'], true],
  ['Portable Computing Language', 'cpu', [], 'arm64', ['cycle-counter'], false],
  ['Intel(R) OpenCL', 'cpu', [], 'x64', ['cycle-counter'], false],
  [
    'Intel(R) OpenCL',
    'cpu',
    STANDARD,
    'x64',
    ['cycle-counter', 'kernel-clock', 'kernel-clock-group'],
    false,
  ],
  ['Intel(R) OpenCL Graphics', 'gpu', [], 'x64', ['intel-timestamp'], true],
  [
    'Intel(R) OpenCL Graphics',
    'gpu',
    STANDARD,
    'x64',
    ['kernel-clock', 'intel-timestamp', 'kernel-clock-group'],
    true,
  ],
  ['Intel(R) FPGA Emulation Platform for OpenCL(TM)', 'accelerator', [], 'x64', [], false],
  ['AMD Accelerated Parallel Processing', 'gpu', [], 'x64', ['amd-real-time'], true],
  ['AMD Accelerated Parallel Processing', 'cpu', [], 'x64', [], false],
  ['rusticl', 'gpu', [], 'x64', [], false],
  ['rusticl', 'cpu', [], 'x64', [], false],
])(
  '%s (%s) is offered only code that its compiler knows',
  (platform, type, extensions, host, clocks, hasUnit) => {
    const device = { platform, type, extensions };
    expect(clocksFor(device, host).map(({ name }) => name)).toEqual(clocks);
    expect(unitReaderFor(device, host) !== null).toBe(hasUnit);
  },
);
