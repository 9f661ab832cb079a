import { sharedColumn } from '../trace/columns.ts';
import {
  COMMAND_TYPES,
  type CommandRow,
  type CommandTable,
  type CommandType,
  NONE,
} from '../trace/model.ts';
import { doneAt } from './commands.ts';
import type { CriticalPath } from './model.ts';
import type { Extent } from './occupancy.ts';
import type { Scope } from './scope.ts';
import type { Starts } from './starts.ts';
import { bookWait, emptyAccount, type Wait, WAIT_LABELS } from './waits.ts';

export const TYPE_PLURALS: Record<CommandType, string> = {
  kernel: 'Kernels',
  write: 'Uploads',
  read: 'Downloads',
  copy: 'Copies',
  fill: 'Fills',
  map: 'Maps',
  unmap: 'Unmaps',
  migrate: 'Migrations',
  marker: 'Markers',
  barrier: 'Barriers',
  user: 'User events',
  other: 'Other commands',
};

/**
 * Walks back from the last command to end, each time to the last of the commands that had to end
 * before it. `cursor` only moves backwards, and every step of it is booked, so the parts add up.
 */
export function findCriticalPath(
  commands: CommandTable,
  { cause: causes, followsUnseen }: Starts,
  { startNs, endNs }: Extent,
  scopeOf: (row: CommandRow) => Scope,
  pauseLabel = WAIT_LABELS.pause,
): CriticalPath {
  const runningNs = new Float64Array(COMMAND_TYPES.length);
  const waitingNs = emptyAccount();
  const backwards = new Uint32Array(commands.count);
  let length = 0;
  let cursor = endNs;
  let row = commands.count - 1;
  while (doneAt(commands, row) !== endNs) row--;
  const scope = scopeOf(row);

  while (row !== NONE) {
    backwards[length++] = row;
    let before = causes[row];
    while (before !== NONE && Number.isNaN(commands.end[before])) before = causes[before];

    const start = Math.min(cursor, commands.start[row]);
    const freeAt = Math.min(start, before === NONE ? startNs : doneAt(commands, before));
    runningNs[commands.type[row]] += cursor - start;
    bookWait(waitingNs, scope, row, freeAt, start, followsUnseen[row] === 1);
    cursor = freeAt;
    row = before;
  }

  const rows = sharedColumn(Uint32Array, length);
  rows.set(backwards.subarray(0, length).reverse());
  const parts = [
    ...COMMAND_TYPES.map((type, code) => ({
      label: TYPE_PLURALS[type],
      type,
      ns: runningNs[code],
    })),
    ...(Object.keys(WAIT_LABELS) as Wait[]).map((wait) => ({
      label: wait === 'pause' ? pauseLabel : WAIT_LABELS[wait],
      ns: waitingNs[wait],
    })),
  ];
  return {
    rows,
    parts: parts.filter(({ ns }) => ns !== 0),
    ...(scope.label && { process: scope.label }),
  };
}
