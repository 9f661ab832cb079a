/** Kernels that do one thing as fast as a device can: arithmetic, moving memory, or nothing. */
import type { Precision } from '#core/studies/explain/roofline.ts';
import type { ArgumentValue, KernelOperation, MemorySpec } from '#core/workload/plan/model.ts';
import { vectorLayout } from '#core/workload/program/layout.ts';
import type { PeakKernels, Session } from '../session.ts';

/** Those kernels in one language. A `width` is how many numbers a work-item takes at once. */
export interface PeakSources {
  path: string;
  /** `stepsW(out, factor, turns)` for each width. Null where the device lacks that precision. */
  arithmetic(precision: Precision): { text: string; widths: number[] } | null;
  /** `copy(data)`, `read(data)` and `nothing(data)`. */
  memory: { text: string; width: number };
}

/** No workload can give a name with a space. */
const [PROGRAM, MEMORY] = ['clscope peaks', 'clscope peak memory'];
/** Independent sums, which hide the four or five cycles that each step takes, on two pipes. */
export const CHAINS = 10;
/** A GPU's counter and branch take the same pipe as the arithmetic, so a turn must be long. */
export const STEPS_A_TURN = 16;
/** What one work-item reads, far apart as several streams keep more reads in flight. */
export const STREAMS = 8;
const MIB = 1024 ** 2;

export const times = (count: number, text: (index: number) => string, between = ' '): string =>
  Array.from({ length: count }, (_, index) => text(index)).join(between);

export function peakKernels(session: Session, sources: PeakSources): PeakKernels {
  const [device] = session.devices;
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
      code: { kind: 'source', files: [{ path: sources.path, text }] },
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
      const { text, widths } = sources.arithmetic(precision) ?? {};
      if (!text || !widths) return [];
      await build(text);
      // Many groups for each unit, so that the last few count for little.
      const items = device.computeUnits * groupSize * (isCpu ? 16 : 64);
      await session.allocate(bufferOf(items * 64));
      return widths.map((width) => (turns) => ({
        launch: launchOf(
          `steps${width}`,
          items,
          { kind: 'value', layout: vectorLayout('float'), value: 0.5 },
          { kind: 'value', layout: vectorLayout('int'), value: turns },
        ),
        amount: 2 * items * width * CHAINS * STEPS_A_TURN * turns,
      }));
    },
    async memory() {
      const { width, text } = sources.memory;
      await build(text);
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
