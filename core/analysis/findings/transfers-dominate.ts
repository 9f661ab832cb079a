import { formatBytes, formatDuration, formatPercent } from '../../base/units.ts';
import { isTransfer } from '../commands.ts';
import { Examples, type Finder } from './evidence.ts';

function remedyFor(allPinned: boolean, overlapped: boolean): string {
  if (!allPinned)
    return 'Use pinned memory, and overlap transfers with kernels on separate queues.';
  return overlapped
    ? 'They are pinned and overlap already, so only moving fewer bytes will help.'
    : 'Overlap transfers with kernels on separate queues.';
}

export const findDominantTransfers: Finder = ({ trace, figures, activeNs }) => {
  const { commands, traits } = trace;
  const { transferNs } = figures;
  const kernelNs = figures.busyNs.kernel;
  if (kernelNs === undefined || transferNs <= kernelNs || transferNs < activeNs / 2) return [];

  const transfers = new Examples();
  let bytes = 0;
  let allPinned = true;
  for (let row = 0; row < commands.count; row++) {
    if (!isTransfer(commands.type[row]) || Number.isNaN(commands.end[row])) continue;
    transfers.add(row, commands.end[row] - commands.start[row]);
    bytes += commands.bytes[row] || 0;
    allPinned &&= traits[commands.traits[row]].hostMemory === 'pinned';
  }
  const remedy = trace.devices.every(({ unifiedMemory }) => unifiedMemory)
    ? 'This device works in the host’s memory, so map buffers in place of copying them.'
    : remedyFor(allPinned, (figures.overlapNs ?? 0) >= kernelNs / 2);
  return [
    {
      code: 'transfers-dominate',
      severity: 'advice',
      title: 'Transfers dominate',
      evidence: `Transfers${bytes > 0 ? ` of ${formatBytes(bytes)}` : ''} ran for ${formatDuration(transferNs)} (${formatPercent(transferNs / activeNs)} of the run), and kernels for ${formatDuration(kernelNs)}.`,
      nextStep: `Keep data on the device between kernels. ${remedy}`,
      rows: transfers.rows,
    },
  ];
};
