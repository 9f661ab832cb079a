import { bufferName } from '#core/analysis/findings/hazards.ts';
import { formatBytes, formatCount, formatOperationRate, formatRate } from '#core/base/units.ts';
import { TypeCode, type BufferAccess, type CommandRow, type Trace } from '#core/trace/model.ts';
import type { Fact } from '../../../../ui/components/layout.tsx';
import { formatSizes, transferFacts } from '../../../../ui/timeline/scene/facts.ts';

const MOST_ACCESSES = 12;

function describeAccesses(trace: Trace, accesses: BufferAccess[]): string {
  const described = accesses.slice(0, MOST_ACCESSES).map(({ buffer, offset, bytes, assumed }) => {
    const from = offset > 0 ? ` from byte ${formatCount(offset)}` : '';
    return `${bufferName(trace, buffer)} (${formatBytes(bytes)}${from}${assumed ? ', assumed' : ''})`;
  });
  if (accesses.length > MOST_ACCESSES)
    described.push(`${formatCount(accesses.length - MOST_ACCESSES)} more`);
  return described.join(', ');
}

/** What the command did: its range or size, its rates, and the buffers that it touched. */
export function workFacts(trace: Trace, row: CommandRow): Fact[] {
  const { traits, type, start, end } = trace.commands;
  const { range, reads, writes, hostMemory, work } = trace.traits[traits[row]];
  const seconds = (end[row] - start[row]) / 1e9;
  const facts = transferFacts(trace, row);
  if (hostMemory) facts.push(['Host memory', hostMemory]);
  if (range) {
    const { global, local, offset } = range;
    facts.push(['Global size', formatSizes(global)]);
    if (type[row] === TypeCode.kernel)
      facts.push(['Local size', local ? formatSizes(local) : 'chosen by the driver']);
    if (local)
      facts.push([
        'Work-groups',
        formatSizes(global.map((size, axis) => Math.ceil(size / local[axis]))),
      ]);
    if (offset?.some((items) => items > 0)) facts.push(['Offset', offset.join(', ')]);
  }
  if (work?.operations && seconds > 0) {
    facts.push(['Arithmetic', `${formatOperationRate(work.operations / seconds)}, derived`]);
  }
  if (work?.bytes && seconds > 0)
    facts.push(['Traffic', `${formatRate(work.bytes / seconds)}, derived`]);
  if (reads?.length) facts.push(['Reads', describeAccesses(trace, reads)]);
  if (writes?.length) facts.push(['Writes', describeAccesses(trace, writes)]);
  return facts;
}
