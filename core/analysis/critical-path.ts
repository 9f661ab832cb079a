import { sharedColumn } from '../trace/columns.ts';
import { COMMAND_TYPES, type CommandTable, type CommandType, NONE } from '../trace/model.ts';
import { appearedAt, doneAt } from './commands.ts';
import type { CriticalPath } from './model.ts';
import type { Extent } from './occupancy.ts';
import type { SpanSet } from './spans.ts';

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

const WAIT_LABELS = {
  host: 'Waiting for the host',
  device: 'Waiting behind other commands',
  driver: 'Driver latency',
  pause: 'Between repeats (untimed)',
};

/**
 * Walks back from the last command to end, each time to the last of the commands that had to end
 * before it. `cursor` only moves backwards, and every step of it is booked, so the parts add up.
 */
export function findCriticalPath(
  commands: CommandTable,
  causes: Int32Array,
  { startNs, endNs, pauses }: Extent,
  working: SpanSet,
): CriticalPath {
  const runningNs = new Float64Array(COMMAND_TYPES.length);
  const waitingNs = { host: 0, device: 0, driver: 0, pause: 0 };
  const backwards = new Uint32Array(commands.count);
  let length = 0;
  let cursor = endNs;
  let row = commands.count - 1;
  while (doneAt(commands, row) !== endNs) row--;

  while (row !== NONE) {
    backwards[length++] = row;
    let before = causes[row];
    while (before !== NONE && Number.isNaN(commands.end[before])) before = causes[before];

    const start = Math.min(cursor, commands.start[row]);
    const freeAt = Math.min(start, before === NONE ? startNs : doneAt(commands, before));
    // With no `queued`, nothing shows that the host was late.
    const queued = Number.isNaN(commands.queued[row]) ? freeAt : appearedAt(commands, row);
    const readyAt = Math.min(start, Math.max(freeAt, queued));
    const pausedNs = pauses.within(freeAt, readyAt);
    const pausedWhileReadyNs = pauses.within(readyAt, start);
    const behindOthersNs = working.within(readyAt, start);
    runningNs[commands.type[row]] += cursor - start;
    waitingNs.device += behindOthersNs;
    waitingNs.driver += start - readyAt - behindOthersNs - pausedWhileReadyNs;
    waitingNs.pause += pausedNs + pausedWhileReadyNs;
    waitingNs.host += readyAt - freeAt - pausedNs;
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
    ...(['device', 'driver', 'host', 'pause'] as const).map((wait) => ({
      label: WAIT_LABELS[wait],
      ns: waitingNs[wait],
    })),
  ];
  return { rows, parts: parts.filter(({ ns }) => ns !== 0) };
}
