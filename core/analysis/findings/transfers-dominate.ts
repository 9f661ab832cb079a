import { median } from '../../base/quantiles.ts';
import { formatDuration } from '../../base/units.ts';
import { COMMAND_TYPES, type CommandRow, TypeCode } from '../../trace/model.ts';
import { deviceOfCommand, doneAt, isTransfer, sharesHostMemory } from '../commands.ts';
import type { Remedy } from '../replay/change.ts';
import { Coverage } from '../spans.ts';
import type { Finder, Found, ProcessEvidence } from './evidence.ts';

const MIN_SHARE = 0.5;

/** How much longer a transfer took than others of its kind and size typically do. */
function excessOf({ trace, scope }: ProcessEvidence, row: CommandRow): number {
  const { type, bytes, start, end } = trace.commands;
  const alike = scope.byStart.filter(
    (other) => type[other] === type[row] && Object.is(bytes[other], bytes[row]),
  );
  const typicalNs = median(Float64Array.from(alike, (other) => end[other] - start[other]));
  return alike.length > 2 ? Math.max(0, end[row] - start[row] - typicalNs) : 0;
}

function nextStepFor({ trace, scope, claim }: ProcessEvidence, overlapped: boolean): string {
  const { commands, traits } = trace;
  const timeFrom = { pageable: 0, pinned: 0, unknown: 0 };
  for (const row of scope.byStart) {
    if (commands.type[row] === TypeCode.write || commands.type[row] === TypeCode.read)
      timeFrom[traits[commands.traits[row]].hostMemory ?? 'unknown'] +=
        commands.end[row] - commands.start[row];
  }
  const mostly = (ns: number): boolean => ns > claim.totalNs / 2;
  if (sharesHostMemory(deviceOfCommand(trace, claim.rows[0])))
    return mostly(timeFrom.pageable + timeFrom.pinned + timeFrom.unknown)
      ? 'This device works in the host’s memory, so map buffers in place of copying them.'
      : '';
  const pin = mostly(timeFrom.pageable)
    ? 'Use pinned memory.'
    : mostly(timeFrom.unknown) && 'Use pinned memory, if they do not already.';
  if (overlapped && !pin) return 'They overlap kernels already, so move fewer bytes.';
  return [pin, !overlapped && 'Overlap transfers with kernels on separate queues.']
    .filter(Boolean)
    .join(' ');
}

/** The first use of a buffer also pays for its pages, which it would if it were mapped too. */
function firstUsesOfBuffers(
  { commands, traits }: ProcessEvidence['trace'],
  rows: Uint32Array,
): Set<CommandRow> {
  const firstUses = new Map<number, CommandRow>();
  const isSeen = new Uint8Array(traits.length);
  for (const row of rows) {
    if (isSeen[commands.traits[row]]) continue;
    isSeen[commands.traits[row]] = 1;
    const { reads = [], writes = [] } = traits[commands.traits[row]];
    for (const { buffer } of [...reads, ...writes])
      if (!firstUses.has(buffer)) firstUses.set(buffer, row);
  }
  return new Set(firstUses.values());
}

function remedyOf({ trace, figures, scope, claim }: ProcessEvidence): Remedy | undefined {
  const { type } = trace.commands;
  if (sharesHostMemory(deviceOfCommand(trace, claim.rows[0]))) {
    const firstUses = firstUsesOfBuffers(trace, scope.rows);
    const isCopy = (row: CommandRow): boolean =>
      (type[row] === TypeCode.write || type[row] === TypeCode.read) && !firstUses.has(row);
    return {
      change: { scale: (row) => Number(!isCopy(row)) },
      condition: 'if the host worked in mapped buffers',
    };
  }
  if (figures.floorNs === null) return undefined;
  return {
    change: { scale: (row) => Number(type[row] !== TypeCode.kernel) },
    condition: 'if kernels overlapped transfers wherever their data allows',
    atMostNs: scope.working.totalNs - figures.floorNs,
  };
}

function find(evidence: ProcessEvidence): Found[] {
  const { trace, figures, scope, claim, timeAndShare } = evidence;
  const { commands } = trace;
  const { byStart, activeNs } = scope;
  if (figures.transferNs < activeNs * MIN_SHARE) return [];
  const [kernels, transfers, either] = [0, 1, 2].map(() => new Coverage());
  for (let place = 0; place < byStart.length; place++) {
    const row = byStart[place];
    const isKernel = commands.type[row] === TypeCode.kernel;
    if (!isKernel && !isTransfer(commands.type[row])) continue;
    const [start, end] = [commands.start[row], doneAt(commands, row)];
    (isKernel ? kernels : transfers).add(start, end);
    either.add(start, end);
    if (!isKernel) claim.take(row, start, end);
  }
  if (kernels.until === -Infinity || claim.count === 0) return [];
  const excessNs = excessOf(evidence, claim.rows[0]);
  const typicalNs = claim.totalNs - excessNs;
  if (typicalNs <= kernels.onceNs || typicalNs < (activeNs - excessNs) * MIN_SHARE) return [];

  const overlapped = kernels.onceNs + transfers.onceNs - either.onceNs >= kernels.onceNs / 2;
  return [
    {
      code: 'transfers-dominate',
      severity: 'advice',
      title: 'Transfers dominate',
      evidence: `Transfers ran for ${timeAndShare(claim.totalNs)}, and kernels for ${formatDuration(kernels.onceNs)}.`,
      nextStep:
        `Keep data on the device between kernels. ${nextStepFor(evidence, overlapped)}`.trim(),
      rows: claim.rows,
      remedy: remedyOf(evidence),
    },
  ];
}

export const dominantTransfers: Finder = {
  subject: 'dominant transfers',
  appliesTo: ({ commands }) =>
    COMMAND_TYPES.some((_, type) => isTransfer(type) && commands.type.includes(type)),
  needs: ['device-times', 'every-command', 'whole-run'],
  find,
};
