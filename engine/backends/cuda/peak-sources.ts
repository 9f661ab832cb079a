import type { Precision } from '#core/studies/explain/roofline.ts';
import { CHAINS, STEPS_A_TURN, STREAMS, times, type PeakSources } from '../shared/peak-kernels.ts';

const ID = 'blockIdx.x * (size_t)blockDim.x + threadIdx.x';

const TYPES: Record<Precision, { type: string; width: number; from: string; header?: string }> = {
  half: { type: '__half2', width: 2, from: '__float2half2_rn', header: '#include <cuda_fp16.h>' },
  float: { type: 'float', width: 1, from: 'float' },
  double: { type: 'double', width: 1, from: 'double' },
};

function arithmetic(precision: Precision): { text: string; widths: number[] } {
  const { type, width, from, header = '' } = TYPES[precision];
  const step = times(CHAINS, (chain) => `x${chain} = x${chain} * a + b;`);
  const text = `${header}
__global__ void steps${width}(${type} *out, float factor, int turns) {
  ${type} a = ${from}(factor), b = ${from}(threadIdx.x);
  ${times(CHAINS, (chain) => `${type} x${chain} = b + ${from}(${chain});`)}
  for (int turn = 0; turn < turns; turn++) {
    #pragma unroll
    for (int step = 0; step < ${STEPS_A_TURN}; step++) { ${step} }
  }
  out[${ID}] = ${times(CHAINS, (chain) => `x${chain}`, ' + ')};
}\n`;
  return { text, widths: [width] };
}

/** The buffer holds ones, so the sum is never stored, which the compiler cannot know. */
const MEMORY = `namespace peak {
__global__ void copy(float4 *data) { data[gridDim.x * (size_t)blockDim.x + ${ID}] = data[${ID}]; }
__global__ void read(float4 *data) {
  size_t step = gridDim.x * (size_t)blockDim.x, first = ${ID};
  float sum = 0;
  ${times(STREAMS, (stream) => `{ float4 v = data[first + ${stream} * step]; sum += v.x + v.y + v.z + v.w; }`)}
  if (sum < 0) data[first].x = sum;
}
__global__ void nothing(float4 *data) {}
}\n`;

export const PEAK_SOURCES: PeakSources = {
  path: '/clscope-peaks.cu',
  arithmetic,
  memory: { text: MEMORY, width: 4 },
};
