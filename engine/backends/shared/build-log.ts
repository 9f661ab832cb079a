import type { KernelLimits } from '#core/workload/program/model.ts';

/** From what NVIDIA's assembler prints when it is verbose. */
export function parseResources(
  log: string,
  kernel: string,
): Pick<KernelLimits, 'registers' | 'spillBytes' | 'localMemoryBytes' | 'privateMemoryBytes'> {
  const section = log
    .split("Compiling entry function '")
    .find((part) => part.startsWith(`${kernel}'`));
  const figure = (pattern: RegExp): number | null => {
    const found = section?.match(pattern);
    return found ? Number(found[1]) : null;
  };
  return {
    registers: figure(/Used (\d+) registers/),
    spillBytes: figure(/(\d+) bytes spill stores/),
    localMemoryBytes: figure(/(\d+) bytes smem/) ?? 0,
    privateMemoryBytes: figure(/(\d+) bytes stack frame/) ?? 0,
  };
}
