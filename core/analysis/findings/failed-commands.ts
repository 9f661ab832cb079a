import { countOf } from '../../base/units.ts';
import { StatusCode } from '../../trace/model.ts';
import { commandLabel } from '../commands.ts';
import type { Finding } from '../model.ts';
import { Examples, type Finder, type TraceEvidence } from './evidence.ts';

function find({ trace }: TraceEvidence): Finding[] {
  const { status } = trace.commands;
  const failed = new Examples();
  for (let row = 0; row < status.length; row++)
    if (status[row] === StatusCode.failed) failed.add(row, 0);
  if (failed.count === 0) return [];
  return [
    {
      code: 'failed-commands',
      severity: 'problem',
      title: `${countOf(failed.count, 'command')} failed`,
      evidence: `The first was ${commandLabel(trace, failed.rows[0])}. A command also fails when something in its wait list does.`,
      nextStep: 'Mend the first one: the others may only have followed it.',
      rows: failed.rows,
    },
  ];
}

export const failedCommands: Finder<TraceEvidence> = {
  subject: 'failed commands',
  needs: [],
  find,
};
