import { sum } from 'd3';
import { productOf } from '../../../workload/file/sizes.ts';
import { cyclesOfMemory } from '../counting/cycles.ts';
import { inSourceOrder } from '../counting/lines.ts';
import { counts, lineCounts, type Counts, type KernelExplanation, type Place } from '../model.ts';
import { hardwareFindingsOf } from './findings.ts';
import type { HardwareReport } from './report.ts';
import { opcodeOf, sumUpHardware } from './sum-up.ts';

const SECTOR_BYTES = 32;
const NOTHING = Object.fromEntries(
  counts.keyof().options.map((name) => [name, name === 'activeLanes' ? null : 0]),
) as Counts;

const isAt = (one: Place, other: Place): boolean =>
  one.file === other.file && one.line === other.line;

/** Sets the hardware's figures beside those that were counted. */
export function withHardware(kernel: KernelExplanation, report: HardwareReport): KernelExplanation {
  const { file, line, local } = kernel;
  const { counters, lines: measured } = sumUpHardware(report, productOf(local), { file, line });
  const stalled = measured.filter(
    (each) => each.stalls?.length && !kernel.lines.some((other) => isAt(each, other)),
  );
  const lines = [
    ...kernel.lines,
    ...stalled.map(({ file, line }) => ({ file, line, ...NOTHING, accesses: [], share: 0 })),
  ].map((each) => ({ ...each, stalls: measured.find((other) => isAt(each, other))?.stalls }));
  return { ...kernel, hardware: counters, lines: inSourceOrder(lines, file) };
}

export interface LaunchFacts {
  computeUnits: number;
  /** The sizes of the memories that it may read, and of those that it may write. */
  readableBytes: number;
  writableBytes: number;
}

/** Explains a kernel by the hardware's figures alone. */
export function byHardware(
  blank: KernelExplanation,
  report: HardwareReport,
  { computeUnits, readableBytes, writableBytes }: LaunchFacts,
): KernelExplanation {
  const { file, line } = report.instructions.find(({ place }) => place)?.place ?? blank;
  const groupSize = productOf(blank.local);
  const { counters, lines } = sumUpHardware(report, groupSize, { file, line });
  const { totals } = counters;
  // From empty caches, what DRAM gave is what had to be read. Writes may never leave the cache.
  const leastBytes =
    Math.min(
      report.dramReadBytes ?? Infinity,
      SECTOR_BYTES * totals.idealLoadTransactions,
      readableBytes,
    ) + Math.min(SECTOR_BYTES * totals.idealStoreTransactions, writableBytes);
  const cycles = sum(lines, (each) => each.cycles) + cyclesOfMemory(leastBytes);
  const onTensorCores = report.instructions.find(
    (each) => each.warps > 0 && opcodeOf(each).endsWith('MMA'),
  );
  return {
    ...blank,
    ...{ file, line, totals, leastBytes, hardware: counters, isByHardware: true },
    ...{ model: 'nvidia', isOwnModel: true, sampleError: 0, whyNoCounts: null },
    lines: lines.map((each) => lineCounts.parse(each)),
    countedBytes: SECTOR_BYTES * sum(report.instructions, (each) => each.sectors),
    notCounted: onTensorCores
      ? [{ ...(onTensorCores.place ?? { file, line }), what: 'The operations of the tensor cores' }]
      : [],
    notes: [...blank.notes, 'Bounds, races and barriers were not checked.'],
    findings: hardwareFindingsOf({
      kernel: { file, line },
      lines,
      groups: blank.groups,
      groupSize,
      computeUnits,
      cycles,
    }),
  };
}
