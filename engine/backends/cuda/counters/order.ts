import type { CudaLaunch } from '../addon.ts';

/** What `replay.ts` finds in its working folder, as the file of this name. */
export const ORDER_FILE = 'order';

export interface Order {
  ordinal: number;
  image: Uint8Array;
  /** Each in pieces, a file for each, which are left as the launch made them. */
  buffers: { bytes: number; files: string[]; changed: boolean }[];
  launch: CudaLaunch<{ buffer: number; offset: number; bytes: number }>;
}
