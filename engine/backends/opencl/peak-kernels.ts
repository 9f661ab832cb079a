/** Kernels that do one thing as fast as a device can: arithmetic, moving memory, or nothing. */
import type { Precision } from '#core/studies/explain/roofline.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import type { ArgumentValue, KernelOperation, MemorySpec } from '#core/workload/plan/model.ts';
import { SCALAR_BYTES, vectorLayout } from '#core/workload/program/layout.ts';
import type { PeakKernels, Session } from '../session.ts';

/** No workload can give a name with a space. */
const [PROGRAM, MEMORY] = ['clscope peaks', 'clscope peak memory'];
const EXTENSIONS = { half: 'cl_khr_fp16', float: null, double: 'cl_khr_fp64' };
/** Independent sums, which hide the four or five cycles that each step takes, on two pipes. */
const CHAINS = 10;
/** A GPU's counter and branch take the same pipe as the arithmetic, so a turn must be long. */
const STEPS_A_TURN = 16;
/** What one work-item reads, far apart as several streams keep more reads in flight. */
const STREAMS = 8;
const MIB = 1024 ** 2;

const times = (count: number, text: (index: number) => string, between = ' '): string =>
  Array.from({ length: count }, (_, index) => text(index)).join(between);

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
  return `kernel void ${type}_steps(global ${type} *out, float factor, int turns) {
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

export function peakKernels(session: Session, device: DeviceInfo): PeakKernels {
  const isCpu = device.type === 'cpu';
  const groupSize = Math.min(isCpu ? 64 : 256, 2 ** Math.floor(Math.log2(device.maxWorkGroupSize)));
  const launchOf = (
    kernel: string,
    items: number,
    ...values: ArgumentValue[]
  ): KernelOperation => ({
    ...{ type: 'kernel', name: kernel, program: PROGRAM, kernel, reads: [], writes: [] },
    range: { global: [items], local: [groupSize] },
    args: [{ kind: 'memory', memory: MEMORY }, ...values],
  });
  const build = (text: string) =>
    session.build({
      name: PROGRAM,
      code: { kind: 'source', files: [{ path: '/clscope-peaks.cl', text }] },
      options: '-w',
    });
  const bufferOf = (bytes: number): MemorySpec => ({
    kind: 'buffer',
    name: MEMORY,
    bytes,
    element: vectorLayout('float'),
    contents: { kind: 'ones' },
  });

  return {
    async arithmetic(precision) {
      const extension = EXTENSIONS[precision];
      if (extension && !device.extensions.includes(extension)) return [];
      const widths = widthsFor(device, precision);
      const pragma = extension ? `#pragma OPENCL EXTENSION ${extension} : enable\n` : '';
      await build(pragma + widths.map((width) => arithmeticSource(precision, width)).join(''));
      // Many groups for each unit, so that the last few count for little.
      const items = device.computeUnits * groupSize * (isCpu ? 16 : 64);
      await session.allocate(bufferOf(items * 64));
      return widths.map((width) => (turns) => ({
        launch: launchOf(
          `${typeOf(precision, width)}_steps`,
          items,
          { kind: 'value', layout: vectorLayout('float'), value: 0.5 },
          { kind: 'value', layout: vectorLayout('int'), value: turns },
        ),
        amount: 2 * items * width * CHAINS * STEPS_A_TURN * turns,
      }));
    },
    async memory() {
      const width = isCpu ? 16 : 4;
      await build(memorySource(typeOf('float', width), width));
      // Far more than any cache holds, and a small part of the device.
      const cache = Math.max(256 * MIB, 4 * (device.cacheBytes ?? 0));
      const wanted = Math.min(device.unifiedMemory || isCpu ? cache : Infinity, 2048 * MIB);
      const most = Math.min(wanted, device.maxAllocationBytes, device.globalMemoryBytes / 8);
      let bytes = 2 ** Math.floor(Math.log2(most));
      while (bytes > MIB && session.lackOfRoom([bufferOf(bytes)], 0)) bytes /= 2;
      await session.allocate(bufferOf(bytes));
      const vectors = bytes / (4 * width);
      return {
        streams: [
          { launch: launchOf('copy', vectors / 2), amount: bytes },
          { launch: launchOf('read', vectors / STREAMS), amount: bytes },
        ],
        empty: launchOf('nothing', groupSize),
      };
    },
    release: () => session.free(MEMORY),
  };
}
