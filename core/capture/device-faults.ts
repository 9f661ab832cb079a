import { NONE, StatusCode, type CommandType, type TraceDevice } from '../trace/model.ts';
import type { RawTables } from './raw-tables.ts';

/**
 * The commands that are reported as failed, and may well have finished. After a kernel's fault,
 * NVIDIA's driver answers with that error for every event, even one that completed long before.
 * Only where a single kernel is among them is it known who was to blame.
 */
export function falselyFailedRows(
  captured: RawTables,
  shapes: readonly { type: CommandType }[],
  devices: readonly TraceDevice[],
): Set<number> {
  if (!captured.firstError) return new Set();
  const { count, columns } = captured.commands;
  const failed: number[] = [];
  for (let row = 0; row < count; row++) {
    if (columns.status[row] !== StatusCode.failed) continue;
    // A user event that was set to fail explains the others.
    if (columns.queue[row] === NONE) return new Set();
    const device = devices.at(captured.deviceOf(columns.queue[row]));
    if (device?.platform?.includes('NVIDIA')) failed.push(row);
  }
  const kernels = failed.filter((row) => shapes[columns.shape[row]].type === 'kernel');
  const suspects = kernels.length > 0 ? kernels : failed;
  return new Set(failed.filter((row) => suspects.length > 1 || row !== suspects[0]));
}
