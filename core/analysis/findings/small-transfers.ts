import { median } from '../../base/quantiles.ts';
import { countOf, formatBytes } from '../../base/units.ts';
import { NONE, TypeCode } from '../../trace/model.ts';
import { describeCalls } from '../call-sites/sites.ts';
import { doneAt } from '../commands.ts';
import { type Finder, type Found, type ProcessEvidence } from './evidence.ts';

/** At 10 GB/s this takes 0.4 µs, which is a tenth of what any transfer costs. */
const SMALL_BYTES = 4096;
/** Every device takes this much as kernel arguments. */
const ARGUMENT_BYTES = 256;
const MIN_TRANSFERS = 50;
const MIN_SHARE = 0.1;

function find({ trace, scope, host, claim, timeAndShare }: ProcessEvidence): Found[] {
  const { commands, hostCalls } = trace;
  const { type, bytes } = commands;
  const { rows } = scope;
  const isSmall = (row: number): boolean =>
    bytes[row] <= SMALL_BYTES && (type[row] === TypeCode.write || type[row] === TypeCode.read);
  let count = 0;
  for (let place = 0; place < rows.length; place++) if (isSmall(rows[place])) count++;
  if (count < MIN_TRANSFERS || count < rows.length * MIN_SHARE) return [];

  const [small, dropped]: number[][] = [[], []];
  let [until, joinable] = [-Infinity, 0];
  for (let place = 0; place < rows.length; place++) {
    const [row, next] = [rows[place], place + 1 < rows.length ? rows[place + 1] : NONE];
    const call = host.callOf[row];
    if (isSmall(row) && call !== NONE && !Number.isNaN(commands.end[row])) {
      small.push(row);
      // Its own cost begins when it is enqueued, or when what was ahead of it has ended.
      claim.take(
        row,
        Math.max(until, hostCalls.start[call]),
        Math.max(doneAt(commands, row), hostCalls.end[call] || 0),
      );
      const joinsNext = next !== NONE && isSmall(next) && type[next] === type[row];
      const isArgument =
        type[row] === TypeCode.write &&
        bytes[row] <= ARGUMENT_BYTES &&
        type[next] === TypeCode.kernel &&
        type[rows[place - 1]] !== TypeCode.write;
      if (joinsNext) joinable++;
      if (joinsNext || isArgument) dropped.push(call);
    }
    until = Math.max(until, doneAt(commands, row) || until);
  }
  if (small.length < MIN_TRANSFERS || claim.totalNs < scope.activeNs * MIN_SHARE) return [];
  const mostlyJoin = joinable >= small.length / 2;
  const calls = small.map((row) => host.callOf[row]);
  return [
    {
      code: 'small-transfers',
      severity: 'advice',
      title: 'A small transfer is repeated many times',
      evidence: `${countOf(small.length, 'transfer')} of typically ${formatBytes(Math.round(median(small.map((row) => bytes[row]))))} took ${timeAndShare(claim.totalNs)}, with their calls: ${describeCalls(trace, calls)}.`,
      nextStep: mostlyJoin
        ? 'Gather the pieces on the host, and move them in one transfer.'
        : 'Pass small values as kernel arguments. Let results collect in a buffer on the device, and read them less often.',
      rows: claim.rows,
      ...(dropped.length > 0 && {
        remedy: {
          change: { dropped },
          condition: mostlyJoin
            ? 'if neighbouring transfers were one'
            : 'if the smallest uploads were kernel arguments, and neighbouring transfers one',
        },
      }),
    },
  ];
}

export const smallTransfers: Finder = {
  subject: 'small transfers',
  appliesTo: ({ hostCalls, commands: { type } }) =>
    hostCalls.count > 0 && (type.includes(TypeCode.write) || type.includes(TypeCode.read)),
  needs: ['device-times', 'every-command', 'host-calls'],
  find,
};
