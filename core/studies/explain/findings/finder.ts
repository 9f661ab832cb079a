import { isAccess, type AccessProbe } from '../copy/model.ts';
import { turnsOf, type Estimate, type Evidence } from '../counting/estimate.ts';
import { accessOf } from '../counting/lines.ts';
import type { DeviceModel } from '../device-models.ts';
import type { Access, KernelFinding } from '../model.ts';

export interface Counted {
  evidence: Evidence;
  estimates: Estimate[];
  model: DeviceModel;
  /** Of the whole launch. */
  cycles: number;
  computeUnits: number;
  /** False where a driver chose the size of a group, and the modelled device's would choose another. */
  isGroupSizeKnown: boolean;
}

/** `saved` is in cycles. */
export type Lead = Omit<KernelFinding, 'gain'> & { saved: number };
export type Finder = (counted: Counted) => Lead[];

export interface CountedAccess {
  at: number;
  probe: AccessProbe;
  found: Estimate;
  access: Access;
  /** Each time that its loop is entered. */
  turns: number;
}

export function accessesOf({ evidence, estimates }: Counted): CountedAccess[] {
  return evidence.copy.probes.flatMap((probe, at) => {
    if (!isAccess(probe)) return [];
    const found = estimates[at];
    const access = accessOf(evidence, probe, found);
    return access
      ? [{ at, probe, found, access, turns: turnsOf(probe, evidence.executions, at) }]
      : [];
  });
}

/** To two figures, without a trailing zero. */
export const roughly = (value: number): string =>
  (value >= 100 ? Math.round(value) : Number(value.toPrecision(2))).toLocaleString('en-US');
