/** How each kind of device serves its work-items, from its vendor's documents. */
import type { DeviceInfo } from '../../workload/device/model.ts';

export const MODEL_NAMES = ['nvidia', 'amd-cdna', 'amd-rdna', 'intel', 'cpu'] as const;
export type ModelName = (typeof MODEL_NAMES)[number];

export interface DeviceModel {
  name: ModelName;
  label: string;
  /** Work-items that run in step. On a CPU, the accesses in a row that are taken together. */
  lanes: number;
  /** The vendor's word for them. A CPU has none. */
  warp: string | null;
  transactionBytes: number;
  /** What a transaction is called. */
  transaction: string;
  /** Of 4 bytes each. Null where local memory is ordinary memory. */
  banks: number | null;
  /** Of a middling device, for a launch that ran on another kind. */
  computeUnits: number;
}

const GPU = { lanes: 32, transaction: 'transaction', banks: 32, computeUnits: 64 };

export const DEVICE_MODELS: Record<ModelName, DeviceModel> = {
  nvidia: { ...GPU, name: 'nvidia', label: 'NVIDIA', warp: 'warp', transactionBytes: 32 },
  'amd-cdna': {
    ...GPU,
    name: 'amd-cdna',
    label: 'AMD CDNA',
    lanes: 64,
    warp: 'wavefront',
    transactionBytes: 64,
  },
  'amd-rdna': {
    ...GPU,
    name: 'amd-rdna',
    label: 'AMD RDNA',
    warp: 'wavefront',
    transactionBytes: 128,
    computeUnits: 32,
  },
  intel: {
    ...GPU,
    name: 'intel',
    label: 'Intel GPU',
    lanes: 16,
    warp: 'sub-group',
    transactionBytes: 64,
    banks: 16,
    computeUnits: 16,
  },
  cpu: {
    name: 'cpu',
    label: 'CPU',
    lanes: 16,
    warp: null,
    transactionBytes: 64,
    transaction: 'cache line',
    banks: null,
    computeUnits: 8,
  },
};

/** A GPU of another maker is counted as NVIDIA's, whose 32 lanes are the commonest. */
export function modelOfDevice({
  type,
  vendor,
  name,
}: Pick<DeviceInfo, 'type' | 'vendor' | 'name'>): ModelName {
  if (type === 'cpu') return 'cpu';
  if (/intel/i.test(vendor)) return 'intel';
  if (!/\bAMD\b|Advanced Micro/i.test(vendor)) return 'nvidia';
  // The older GCN chips, gfx6 to gfx9, have CDNA's 64 lanes.
  return /gfx1\d{3}|navi|rdna/i.test(name) ? 'amd-rdna' : 'amd-cdna';
}
