import type { KernelLimits } from '#core/workload/program/model.ts';

/** From what NVIDIA's assembler prints under `-cl-nv-verbose`. */
export function parseResources(
  log: string,
  kernel: string,
): Pick<KernelLimits, 'registers' | 'spillBytes'> {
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
  };
}
