import { isSynchronisation, StatusCode, type CommandTable } from './model.ts';
import type { WarningTally } from './warnings.ts';

function forgetTimes(commands: CommandTable, row: number): void {
  commands.queued[row] = commands.submit[row] = commands.start[row] = commands.end[row] = NaN;
}

function isCounting({ queued, submit, start, end }: CommandTable, row: number): boolean {
  return queued[row] === 0 && submit[row] === 1 && start[row] === 2 && end[row] === 3;
}

/** Drops every time that contradicts the others of its command. It never invents one. */
export function cleanTimes(commands: CommandTable, tally: WarningTally): void {
  const { count, id, status, type, queued, submit, start, end, complete } = commands;
  let row = 0;
  const where = (): string => `command ${id[row]}`;

  let countingRows = 0;
  for (row = 0; row < count; row++) if (isCounting(commands, row)) countingRows++;

  for (row = 0; row < count; row++) {
    if (queued[row] === 0 && submit[row] === 0 && start[row] === 0 && end[row] === 0) {
      forgetTimes(commands, row);
      tally.note('zero-stamps', 'All four timestamps were 0, and were dropped', where);
    } else if (countingRows > 1 && isCounting(commands, row)) {
      forgetTimes(commands, row);
      tally.note(
        'false-timestamps',
        'The timestamps were 0, 1, 2 and 3, which no clock gave, and were dropped',
        where,
      );
    } else if (status[row] === StatusCode.failed && !Number.isNaN(start[row] + end[row])) {
      forgetTimes(commands, row);
      tally.note('failed-with-times', 'A failed command had times, which were dropped', where);
    } else if (end[row] < start[row]) {
      start[row] = end[row] = NaN;
      tally.note('end-before-start', 'END was before START, so both were dropped', where);
    } else if (Number.isNaN(start[row]) !== Number.isNaN(end[row])) {
      start[row] = end[row] = NaN;
      if (status[row] === StatusCode.complete && !isSynchronisation(type[row])) {
        tally.note('half-timed', 'Only one of START and END was given, so it was dropped', where);
      }
    }
    if (queued[row] > start[row]) {
      queued[row] = NaN;
      tally.note('queued-after-start', 'QUEUED was after START, and was dropped', where);
    }
    if (submit[row] > start[row] || submit[row] < queued[row]) {
      submit[row] = NaN;
      tally.note(
        'submit-out-of-order',
        'SUBMIT was not between QUEUED and START, and was dropped',
        where,
      );
    }
    if (!(complete[row] >= end[row])) complete[row] = NaN;
  }
}
