import { countOf, formatDuration, formatPercent } from '../../base/units.ts';
import { CallCode, NONE, TypeCode } from '../../trace/model.ts';
import { Examples, type Finder } from './evidence.ts';

/** An enqueue that copies nothing returns within some microseconds. */
const SLOW_CALL_NS = 100_000;
const MIN_SHARE = 0.05;

export const findBlockingTransfers: Finder = ({ trace, activeNs }) => {
  const { commands, hostCalls, traits } = trace;
  const blocked = new Examples();
  let longTransfers = 0;
  for (let call = 0; call < hostCalls.count; call++) {
    const row = hostCalls.command[call];
    if (hostCalls.kind[call] !== CallCode.enqueue || row === NONE) continue;
    if (commands.type[row] !== TypeCode.write && commands.type[row] !== TypeCode.read) continue;
    const transferNs = commands.end[row] - commands.start[row];
    if (!(transferNs >= SLOW_CALL_NS) || traits[commands.traits[row]].hostMemory === 'pinned')
      continue;
    longTransfers++;
    const callNs = hostCalls.end[call] - hostCalls.start[call];
    if (callNs >= Math.max(SLOW_CALL_NS, transferNs / 2)) blocked.add(row, callNs);
  }
  // A thread that is pre-empted now and then also has slow calls, but only a few.
  if (blocked.count === 0 || blocked.count < longTransfers / 3) return [];
  if (blocked.totalNs < activeNs * MIN_SHARE) return [];
  return [
    {
      code: 'pageable-blocks-host',
      severity: 'advice',
      title: 'Pageable transfers block the host',
      evidence: `${countOf(blocked.count, 'non-blocking transfer')} kept the host inside the enqueue call for ${formatDuration(blocked.totalNs)} (${formatPercent(Math.min(1, blocked.totalNs / activeNs))} of the run), during which it could enqueue nothing else.`,
      nextStep:
        'Transfer from pinned memory: a buffer made with CL_MEM_ALLOC_HOST_PTR and mapped once. Add +pinned to an ordering to measure the gain.',
      rows: blocked.rows,
    },
  ];
};
