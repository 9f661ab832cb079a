import { readFileSync } from 'node:fs';
import { freemem, totalmem } from 'node:os';

/** Each of `ulimit`'s caps as /proc names it, with the figure that is held against it. */
const CAPS = [
  [/^Max data size +(\d+)/m, /^VmData:\s+(\d+) kB/m],
  [/^Max address space +(\d+)/m, /^VmSize:\s+(\d+) kB/m],
];

/** The bytes that this process can still take without swapping, or being refused or killed. */
export function freeHostBytes(): number {
  const inContainer = (process.constrainedMemory() || Infinity) - process.memoryUsage.rss();
  // Only Linux counts as free the caches that it would give up.
  if (process.platform !== 'linux') return Math.min(inContainer, totalmem());
  const [limits, status] = ['limits', 'status'].map((name) =>
    readFileSync(`/proc/self/${name}`, 'utf8'),
  );
  const underCaps = CAPS.map(
    ([cap, used]) =>
      Number(cap.exec(limits)?.[1] ?? Infinity) - 1024 * Number(used.exec(status)?.[1] ?? 0),
  );
  return Math.max(0, Math.min(inContainer, freemem(), ...underCaps));
}
