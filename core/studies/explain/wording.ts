import { formatBytes } from '../../base/units.ts';
import type { Pattern } from './model.ts';

/** Such as "consecutive" or "stride 1024 (4 KiB)". A stride is in elements, where it is whole. */
export function describePattern({ kind, strideBytes, bytes }: Pattern): string {
  if (kind === 'single') return 'one work-item';
  if (strideBytes === null || kind !== 'stride') return kind.replace('-', ' ');
  const distance = formatBytes(Math.abs(strideBytes));
  return strideBytes % bytes === 0
    ? `stride ${strideBytes / bytes} (${distance})`
    : `stride ${distance}`;
}
