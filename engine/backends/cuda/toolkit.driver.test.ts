/** What needs NVIDIA's compilers, and no GPU. */
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DEVICE } from '#core/workload/file/testing/resolve-text.ts';
import { planFor } from '#core/workload/ordering/index.ts';
import { builtinLayout } from '#core/workload/program/layout.ts';
import { findCudaLibrary, findCudaProgram } from '#system/cuda-toolkit.ts';
import { installation } from '#system/installation/index.ts';
import { scratchFolder } from '../../../cli/testing/run-cli.ts';
import { openFile } from '../../worker/jobs/target/build.ts';
import { resolveSteps } from '../../worker/jobs/target/load.ts';
import { compile } from './compiler/compile.ts';
import { readContents } from './compiler/kernels.ts';
import { entriesOf } from './compiler/ptx.ts';
import { hostCodeOf } from './host-code.ts';
import { PEAK_SOURCES } from './peak-sources.ts';
import { buildWithoutDevice } from './programs.ts';
import { timedPtx } from './timed-ptx.ts';

const nvcc = findCudaProgram('nvcc');
const nvrtc = findCudaLibrary('nvrtc');
const specOf = (text: string, more = {}, path = '/kernels/k.cu') => ({
  name: 'main',
  options: '',
  code: { kind: 'source' as const, files: [{ path, text }] },
  ...more,
});
const signaturesIn = async (...given: Parameters<typeof specOf>) =>
  (await buildWithoutDevice(specOf(...given))).kernels.map(
    ({ name, args }) =>
      `${name}(${args.map((arg) => `${arg.kind === 'buffer' ? arg.access : arg.kind} ${arg.typeName} ${arg.name}`).join(', ')})`,
  );

function accepts(program: string, name: string, text: string, ...options: string[]): void {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, name), text);
  execFileSync(join(dirname(nvcc!), program), [...options, name], { cwd, stdio: 'pipe' });
}

describe('CUDA’s toolkit', () => {
  const givenNvcc = test.runIf(nvcc);
  const givenEither = test.runIf(nvcc ?? nvrtc);

  givenNvcc('finds the arguments in a file as people write it', async () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, 'matrix.h'), 'struct Matrix { int width; float *elements; };');
    const text = `#include <iostream>
      #include "matrix.h"
      struct Pair { char tag; double weight; };
      extern "C" __global__ void plain(const float *__restrict__ in, unsigned *out, size_t n) {}
      namespace space { __global__ void nested(Pair *pairs, Pair first, Matrix m) { m.elements[0] = 1; } }
      template <class T> __global__ void staged(T *values) { extern __shared__ int room[]; values[0] = room[1]; }
      int main() { staged<<<1, 1>>>((short *)0); std::cout << "done"; }`;
    expect(
      await signaturesIn(text, { instances: ['staged<double>'] }, join(folder, 'k.cu')),
    ).toEqual([
      'plain(read float in, read-write uint out, value ulong n)',
      'nested(read-write Pair pairs, value Pair first, value int m_width, read-write float m_elements)',
      'staged<double>(read-write double values, local int room)',
      'staged<short>(read-write short values, local int room)',
    ]);
  });

  givenEither('gives every argument a name of its own', async () => {
    const text = `struct Row { float *at; };
      template <class... T> __global__ void sum(Row out, int out_at, const T *...in) {}`;
    expect(await signaturesIn(text, { instances: ['sum<int, float>'] })).toEqual([
      'sum<int, float>(read-write float out_at, value int out_at_2, read int in, read float in_2)',
    ]);
  });

  givenEither('names the line of an error, and of a template that cannot be made', async () => {
    await expect(signaturesIn('\n__global__ void k(int *a) { b[0] = 1; }')).rejects.toMatchObject({
      failure: {
        kind: 'build',
        diagnostics: [{ file: '/kernels/k.cu', line: 2, severity: 'error' }],
      },
    });
    await expect(signaturesIn('__global__ void k() {}', { instances: ['k<1>;'] })).rejects.toThrow(
      'not the name of a kernel',
    );
  });

  givenEither('warns of constant memory that only host code would fill', async () => {
    const text = '__constant__ float taps[4];\n__global__ void k(float *a) { *a = taps[1]; }';
    expect((await buildWithoutDevice(specOf(text))).diagnostics).toMatchObject([
      { line: 2, severity: 'warning', message: expect.stringContaining('__constant__ taps') },
    ]);
  });

  givenEither('gives a kernel only what its own calls reach', async () => {
    const text = `
      __constant__ float taps[4];
      extern __shared__ float room[];
      __device__ __noinline__ float inner(int i) { return taps[i] + room[i]; }
      __device__ __noinline__ float outer(int i) { return i > 3 ? outer(i - 4) * inner(i) : 1; }
      __device__ float (*chosen)(int) = inner;
      __global__ void direct(float *a, int i) { *a = outer(i); }
      __global__ void indirect(float *a, int i) { *a = chosen(i); }
      __global__ void apart(int i) { printf("%d", i); }`;
    expect(await signaturesIn(text)).toEqual([
      'direct(read-write float a, value int i, local float room)',
      'indirect(read-write float a, value int i, local float room)',
      'apart(value int i)',
    ]);
    const { diagnostics } = await buildWithoutDevice(specOf(text));
    const onConstants = diagnostics.filter(({ message }) => message.includes('__constant__'));
    expect(onConstants.map(({ line }) => line)).toEqual([7, 8]);
  });

  test
    .runIf(!nvcc && nvrtc)
    .each([
      '#include <vector>',
      'int main() {}',
      '__global__ void child() {}\n__global__ void parent() { child<<<1, 1>>>(); }',
    ])('says that nvcc is needed for %j', async (text) => {
    await expect(signaturesIn(text)).rejects.toMatchObject({
      failure: { kind: 'build', hint: expect.stringContaining('nvcc was not found') },
    });
  });

  givenNvcc('tells a kernel that launches kernels from its child', async () => {
    const text = `#include <cstdio>
      __global__ void child(int i) { printf("%d", i); }
      __device__ __noinline__ void spawn(int i) { child<<<1, 1>>>(i); }
      __global__ void parent(int i) { spawn(i); }`;
    const { kernels } = readContents(await compile(specOf(text)), '/kernels/k.cu');
    expect(kernels.map(({ launchesKernels }) => launchesKernels)).toEqual([false, true]);
  });

  givenNvcc(
    'assembles the timed copy of a kernel that returns early, and of a named template',
    async () => {
      const path = join(installation.samples, 'cuda-matmul/cuda-matmul.cu');
      const { ptx } = await compile(
        specOf(readFileSync(path, 'utf8'), { instances: ['tiled<16>'] }),
      );
      const entries = entriesOf(ptx);
      expect(entries.map(({ parameters }) => parameters)).toEqual(Array(2).fill([8, 8, 8, 4]));
      for (const entry of entries)
        accepts('ptxas', 'timed.ptx', timedPtx(ptx, entry), '-arch=sm_75');
    },
  );

  givenNvcc('builds the kernels that measure peaks', async () => {
    const texts = [
      PEAK_SOURCES.memory,
      PEAK_SOURCES.arithmetic('half'),
      PEAK_SOURCES.arithmetic('double'),
    ];
    const built = await Promise.all(texts.map(({ text }) => buildWithoutDevice(specOf(text))));
    expect(built.map(({ kernels }) => kernels.length)).toEqual([3, 1, 1]);
  });

  for (const [ordering, call] of [
    ['queues:3+pinned', 'cudaMemcpyAsync'],
    ['graph', 'cudaGraphInstantiate'],
  ]) {
    givenNvcc(`compiles the host code for ${ordering}`, async () => {
      const source = join(installation.samples, 'cuda-pipeline/cuda-pipeline.cu');
      const text = readFileSync(source, 'utf8');
      const spec = specOf(text);
      const [kernel] = readContents(await compile(spec), '/kernels/k.cu').kernels;
      const device = { ...DEVICE, api: 'cuda', vendor: 'NVIDIA', platform: 'CUDA' };
      const file = await openFile({ path: source.replace('.cu', '.workload.json') });
      const workload = await resolveSteps(
        { devices: [device], layoutOf: async (_, type) => builtinLayout(type)! },
        file,
        { programs: [await buildWithoutDevice(spec)], parameters: { chunks: '3' } },
      );
      const code = hostCodeOf(planFor(workload, ordering), workload, device, () => ({
        kernel,
        block: [256],
      }));
      expect(code).toContain(call);
      expect(code.match(/refine<<<.*8192/g)).toHaveLength(3);
      accepts('nvcc', 'host.cu', text + code, '-c');
    });
  }
});
