/** Adds the hardware's figures up by line, in the terms of the counted ones. */
import { groups, rollups, sum } from 'd3';
import { cyclesOfCounts } from '../counting/cycles.ts';
import { inSourceOrder } from '../counting/lines.ts';
import type { Counts, HardwareCounters, LineCounts, Place, Stall } from '../model.ts';
import type { HardwareReport, Instruction } from './report.ts';

/** What a warp waits for. `selected` is no wait: the warp is running. */
const REASONS: Partial<Record<string, string>> = {
  long_sb: 'global memory',
  short_sb: 'shared memory or special units',
  lg: 'room in the queue to global memory',
  mio: 'room in the memory queue',
  tex: 'room in the texture queue',
  barrier: 'a barrier',
  membar: 'a memory fence',
  math: 'a busy arithmetic unit',
  gmma: 'the tensor cores',
  wait: 'the instruction before',
  not_selected: 'its turn',
  branch_resolving: 'a branch',
  no_inst: 'its instructions',
  imc: 'constants',
  drain: 'its last stores',
  sleep: 'a sleep',
};

const FLOPS: Partial<Record<string, [keyof Counts, number]>> = {
  ...{ FADD: ['floatFlops', 1], FMUL: ['floatFlops', 1], FFMA: ['floatFlops', 2] },
  ...{ DADD: ['doubleFlops', 1], DMUL: ['doubleFlops', 1], DFMA: ['doubleFlops', 2] },
  ...{ HADD2: ['halfFlops', 2], HMUL2: ['halfFlops', 2], HFMA2: ['halfFlops', 4] },
};
/** The compiler also uses these to move a constant, or to convert. */
const NO_ARITHMETIC = /-RZ, RZ|HADD2\.F32|IMAD\.MOV/;
const INTEGER = /^(V?IADD3?|IMAD|IMUL|LEA|LOP3|SHF|IABS|V?IMNMX|POPC|FLO|BREV)$/;

export const opcodeOf = ({ text }: Instruction): string =>
  /[A-Z][A-Z\d]+/.exec(text.replace(/@\S+/, ''))?.[0] ?? '';

function countsOf(all: Instruction[], warpsInGroup: number): Counts {
  const total = (pattern: RegExp, figure: (each: Instruction) => number): number =>
    sum(all, (each) => (pattern.test(opcodeOf(each)) ? figure(each) : 0));
  const acting = (each: Instruction): number =>
    NO_ARITHMETIC.test(each.text) ? 0 : each.actingLanes;
  const [halfFlops, floatFlops, doubleFlops] = ['halfFlops', 'floatFlops', 'doubleFlops'].map(
    (name) =>
      sum(all, (each) => {
        const [precision, flops = 0] = FLOPS[opcodeOf(each).replace(/32I$/, '')] ?? [];
        return precision === name ? flops * acting(each) : 0;
      }),
  );
  const idealSectors = (each: Instruction): number => Math.min(each.idealSectors, each.sectors);
  const warps = sum(all, (each) => each.warps);
  return {
    ...{ flops: halfFlops + floatFlops + doubleFlops, halfFlops, floatFlops, doubleFlops },
    integerOps: total(INTEGER, acting),
    costlyOps: total(/^MUFU$/, acting),
    loadTransactions: total(/^LD/, (each) => each.sectors),
    storeTransactions: total(/^ST/, (each) => each.sectors),
    idealLoadTransactions: total(/^LD/, idealSectors),
    idealStoreTransactions: total(/^ST/, idealSectors),
    localLoadPasses: total(/^LD(?!GSTS)/, (each) => each.passes),
    localStorePasses: total(/^(ST|LDGSTS)/, (each) => each.passes),
    idealLocalLoadPasses: total(/^LD(?!GSTS)/, (each) => each.idealPasses),
    idealLocalStorePasses: total(/^(ST|LDGSTS)/, (each) => each.idealPasses),
    atomics: total(/^(ATOM[GS]?|REDG?)$/, acting),
    imageReads: total(/^(TEX|TLD4?|SULD)$/, acting),
    imageWrites: total(/^SUST$/, acting),
    barriers: Math.round(total(/^BAR$/, (each) => each.warps) / warpsInGroup),
    ...{ constantTransactions: 0, idealConstantTransactions: 0, atomicCollisions: 0 },
    activeLanes: warps > 0 ? Number((sum(all, (each) => each.lanes) / warps).toFixed(3)) : null,
  };
}

/** The commonest first, each with its share of `samples`. */
function stallsOf(instructions: Instruction[], samples: number): Stall[] {
  const held = instructions.flatMap(({ stalls }) => Object.entries(stalls));
  return rollups(
    held.filter(([name, count]) => count > 0 && name !== 'selected'),
    (same) => sum(same, ([, count]) => count) / samples,
    ([name]) => REASONS[name] ?? 'something else',
  )
    .map(([reason, share]) => ({ reason, share }))
    .sort((a, b) => b.share - a.share);
}

export interface HardwareLine extends LineCounts {
  /** Derived. */
  cycles: number;
  /** Instructions, by warps. */
  warps: number;
}

/** An instruction that comes from no line of the user's counts for the line `fallback`. */
export function sumUpHardware(
  { instructions, ...figures }: HardwareReport,
  groupSize: number,
  fallback: Place,
): { counters: HardwareCounters; lines: HardwareLine[] } {
  const warpsInGroup = Math.ceil(groupSize / 32);
  // The profiler also takes samples at the instruction after a kernel's last, which never runs.
  const run = instructions.filter(({ warps }) => warps > 0);
  const samples = sum(run, ({ stalls }) => sum(Object.values(stalls)));
  const lines = groups(run, ({ place }) => JSON.stringify(place ?? fallback)).map(([, own]) => {
    const [counts, warps] = [countsOf(own, warpsInGroup), sum(own, (each) => each.warps)];
    const cycles = cyclesOfCounts(counts, warps);
    return {
      ...(own[0].place ?? fallback),
      ...counts,
      accesses: [],
      stalls: stallsOf(own, samples),
      cycles,
      warps,
    };
  });
  const cycles = sum(lines, (line) => line.cycles);
  return {
    counters: { ...figures, totals: countsOf(run, warpsInGroup), stalls: stallsOf(run, samples) },
    lines: inSourceOrder(lines, fallback.file).map((line) => ({
      ...line,
      share: line.cycles / cycles || 0,
    })),
  };
}
