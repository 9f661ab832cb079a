import type { Precision } from '#core/studies/explain/roofline.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { SCALAR_BYTES } from '#core/workload/program/layout.ts';
import { CHAINS, STEPS_A_TURN, STREAMS, times, type PeakSources } from '../shared/peak-kernels.ts';

const EXTENSIONS = { half: 'cl_khr_fp16', float: null, double: 'cl_khr_fp64' };

/**
 * One of a CPU's registers, or what fills a GPU's lane. Nothing tells a register's width truly
 * (PoCL 3 names the largest vector), so on a CPU each is tried.
 */
function widthsFor(device: DeviceInfo, precision: Precision): number[] {
  const bytes = device.type === 'cpu' ? [16, 32, 64] : [4, 8];
  const widths = bytes.map((each) => Math.min(16, Math.ceil(each / SCALAR_BYTES[precision])));
  return [...new Set(widths)];
}

const typeOf = (scalar: string, width: number): string => scalar + (width > 1 ? width : '');

/** `a * b + c` contracts to the device's fastest form, where `fma` may be a slow library call. */
function arithmeticSource(precision: Precision, width: number): string {
  const type = typeOf(precision, width);
  const lanes = `(${type})(${times(width, (lane) => `(${precision})${lane}`, ', ')})`;
  const step = times(CHAINS, (chain) => `x${chain} = x${chain} * a + b;`);
  return `kernel void steps${width}(global ${type} *out, float factor, int turns) {
  ${type} a = (${precision})factor, b = ${lanes} + (${precision})get_local_id(0);
  ${times(CHAINS, (chain) => `${type} x${chain} = b + (${precision})${chain};`)}
  for (int turn = 0; turn < turns; turn++) { ${times(STEPS_A_TURN, () => step)} }
  out[get_global_id(0)] = ${times(CHAINS, (chain) => `x${chain}`, ' + ')};
}\n`;
}

/** The buffer holds ones, so the sum is never stored, which the compiler cannot know. */
function memorySource(type: string, width: number): string {
  return `kernel void copy(global ${type} *data) {
  data[get_global_size(0) + get_global_id(0)] = data[get_global_id(0)];
}
kernel void read(global ${type} *data) {
  size_t step = get_global_size(0), first = get_global_id(0);
  ${type} sum = ${times(STREAMS, (stream) => `data[first + ${stream} * step]`, ' + ')};
  if (${times(width, (lane) => `sum.s${lane.toString(16)}`, ' + ')} < 0) data[first] = sum;
}
kernel void nothing(global ${type} *data) {}\n`;
}

export function peakSources(device: DeviceInfo): PeakSources {
  const width = device.type === 'cpu' ? 16 : 4;
  return {
    path: '/clscope-peaks.cl',
    arithmetic(precision) {
      const extension = EXTENSIONS[precision];
      if (extension && !device.extensions.includes(extension)) return null;
      const widths = widthsFor(device, precision);
      const pragma = extension ? `#pragma OPENCL EXTENSION ${extension} : enable\n` : '';
      return {
        widths,
        text: pragma + widths.map((each) => arithmeticSource(precision, each)).join(''),
      };
    },
    memory: { width, text: memorySource(typeOf('float', width), width) },
  };
}
