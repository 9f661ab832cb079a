/** What NVIDIA's profiler measured of one launch, before it is added up. */
import type { Place } from '../model.ts';

/** One machine instruction, over the whole launch. */
export interface Instruction {
  /** Such as `@P0 LDG.E R4, desc[UR6][R4.64]`. */
  text: string;
  /** The innermost line of the user's own that it was made from. */
  place: Place | null;
  /** How often a warp ran it, how many lanes were in those warps, and how many its predicate let act. */
  warps: number;
  lanes: number;
  actingLanes: number;
  /** Of 32 bytes, in global memory. */
  sectors: number;
  idealSectors: number;
  /** Through the banks of shared memory. */
  passes: number;
  idealPasses: number;
  /** Samples that found a warp held up before it, by the profiler's name for the reason. */
  stalls: Record<string, number>;
}

export interface HardwareReport {
  /** Null where this GPU has no such counter. Shares are from 0 to 1. */
  dramReadBytes: number | null;
  dramWriteBytes: number | null;
  l1HitShare: number | null;
  l2HitShare: number | null;
  achievedOccupancy: number | null;
  /** In the order of their addresses. */
  instructions: Instruction[];
}
