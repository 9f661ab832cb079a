/** Finding the same commands again, in another run of a recorded program. */
import { inputError } from '../../base/errors.ts';
import { countOf, formatCount } from '../../base/units.ts';
import { COMMAND_TYPES, NONE, TypeCode, type CommandType, type Trace } from '../../trace/model.ts';
import { asWritten } from '../program/names.ts';
import type { LaunchChoice } from './request.ts';

export function processOf({ commands, queues }: Trace, row: number): number | undefined {
  return commands.queue[row] === NONE ? undefined : queues[commands.queue[row]].process;
}

export function rankOf(trace: Trace, row: number): number | undefined {
  return trace.processes.find(({ id }) => id === processOf(trace, row))?.rank;
}

/** What a command has in common with itself in another run, in words. */
export function signatureOf(type: CommandType, name: string, global: number[] = []): string {
  if (type === 'kernel') return `${asWritten(name)} over ${global.join(' × ')}`;
  return type === 'other' ? name : `${type === 'unmap' ? 'an' : 'a'} ${type}`;
}

export function signatureOfRow({ commands, names, traits }: Trace, row: number): string {
  const type = COMMAND_TYPES[commands.type[row]];
  return signatureOf(type, names[commands.name[row]], traits[commands.traits[row]].range?.global);
}

/** What to ask of a second run, so that this launch becomes a workload. */
export function launchCaptureOf(
  trace: Trace,
  row: number,
): { launch: LaunchChoice; rank?: number } {
  const { commands, names } = trace;
  const process = processOf(trace, row);
  const kernel = asWritten(names[commands.name[row]]);
  if (trace.processes.find(({ id }) => id === process)?.commandsBefore) {
    throw inputError(
      'This recording began late, so it does not tell which launch that was.',
      `Record the program from its start, or capture ${kernel} by name in Record.`,
    );
  }
  let number = 0;
  for (let other = 0; other <= row; other++) {
    const isLaunch = commands.type[other] === TypeCode.kernel;
    if (
      isLaunch &&
      commands.name[other] === commands.name[row] &&
      processOf(trace, other) === process
    )
      number++;
  }
  return { launch: { kernel, number }, rank: rankOf(trace, row) };
}

function rowsOfRank(trace: Trace, rank: number | undefined): number[] {
  const processes = new Set(
    trace.processes.filter((each) => each.rank === rank).map(({ id }) => id),
  );
  const rows: number[] = [];
  for (let row = 0; row < trace.commands.count; row++)
    if (processes.has(processOf(trace, row) ?? NONE)) rows.push(row);
  return rows;
}

/** Null where the second run did the same as the first, up to and including the first's `row`. */
export function differenceUpTo(first: Trace, second: Trace, row: number): string | null {
  const rank = rankOf(first, row);
  const [before, now] = [rowsOfRank(first, rank), rowsOfRank(second, rank)];
  const lead = 'The program’s second run differed from the recording';
  for (const [place, own] of before.entries()) {
    if (own > row) break;
    if (place === now.length) return `${lead}: it ended after ${countOf(place, 'command')}.`;
    const [was, is] = [signatureOfRow(first, own), signatureOfRow(second, now[place])];
    if (was !== is) return `${lead}: its command ${formatCount(place + 1)} was ${is}, not ${was}.`;
  }
  return null;
}
