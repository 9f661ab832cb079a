import { sortRows } from '../../base/sorted-rows.ts';
import { formatCount } from '../../base/units.ts';
import { NONE, TypeCode } from '../../trace/model.ts';
import { deviceShares } from '../floor.ts';
import { USUAL_LATENCY_NS } from '../waits.ts';
import type { Finder, Found, ProcessEvidence } from './evidence.ts';
import { READINESS, sideBySide } from './serial.ts';

const MIN_SHARE = 0.05;
/** The most that NVIDIA's driver accepts. */
const MOST_CONNECTIONS = 32;

/**
 * Claims the time in which a kernel lay ready although the device had room, with `limit` running, until
 * one ended. Up to twice as many can run where a queue's last kernel meets the first of the next on its connection.
 */
function claimCrowding(
  { trace, starts, claim }: ProcessEvidence,
  kernels: Uint32Array,
  limit: number,
): void {
  const { start, end } = trace.commands;
  const shareOf = deviceShares(trace);
  const byEnd = kernels.slice();
  sortRows(byEnd, end);
  // From each place on: the kernel that has been ready for longest.
  const longestReady = kernels.slice();
  for (let at = kernels.length - 2; at >= 0; at--)
    if (starts.readyAt[longestReady[at + 1]] < starts.readyAt[kernels[at]])
      longestReady[at] = longestReady[at + 1];

  let [started, ended, load, now] = [0, 0, 0, -Infinity];
  while (started < kernels.length) {
    const ends = ended < started && end[byEnd[ended]] <= start[kernels[started]];
    const next = ends ? end[byEnd[ended]] : start[kernels[started]];
    const running = started - ended;
    const waiting = longestReady[started];
    const from = Math.max(now, starts.readyAt[waiting] + USUAL_LATENCY_NS);
    if (ends && running >= limit && running <= 2 * limit && load < 0.5 && next > from)
      claim.take(waiting, from, next);
    load += ends ? -shareOf(byEnd[ended++]) : shareOf(kernels[started++]);
    now = next;
  }
}

function find(evidence: ProcessEvidence): Found[] {
  const { trace, scope, claim, timeAndShare } = evidence;
  const { commands, queues } = trace;
  const limit = trace.meta.hardwareQueues ?? Infinity;
  let queueCount = 0;
  for (const { id, platform = 'NVIDIA' } of trace.devices) {
    if (!/NVIDIA|CUDA/.test(platform)) continue;
    const kernels = scope.byStart.filter((row) => {
      const queue = commands.queue[row];
      return (
        commands.type[row] === TypeCode.kernel && queue !== NONE && queues[queue].device === id
      );
    });
    const used = new Set(kernels.map((row) => commands.queue[row])).size;
    if (used <= limit) continue;
    queueCount = Math.max(queueCount, used);
    claimCrowding(evidence, kernels, limit);
  }
  if (claim.totalNs < scope.activeNs * MIN_SHARE) return [];
  return [
    {
      code: 'hardware-queue-limit',
      severity: 'advice',
      title: `The driver runs only ${formatCount(limit)} queues at a time`,
      evidence: `Kernels were on ${formatCount(queueCount)} queues, which share ${formatCount(limit)} connections to the device. For ${timeAndShare(claim.totalNs)} at least that many kernels ran and others lay ready, with too few work-items running to fill the device.`,
      nextStep:
        limit < MOST_CONNECTIONS
          ? `Start the program with CUDA_DEVICE_MAX_CONNECTIONS=${MOST_CONNECTIONS} in its environment, or merge small kernels into one launch.`
          : 'The driver allows no more, so merge small kernels into one launch.',
      rows: [...new Set(claim.rows)],
      remedy: sideBySide(evidence),
    },
  ];
}

export const hardwareQueueLimit: Finder = {
  subject: 'the limit of hardware queues',
  appliesTo: ({ queues, meta }) => queues.length > (meta.hardwareQueues ?? Infinity),
  needs: READINESS,
  find,
};
