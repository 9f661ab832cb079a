import { countOf } from '../../base/units.ts';
import { StatusCode } from '../../trace/model.ts';
import { commandLabel } from '../commands.ts';
import { Examples, type Finder } from './evidence.ts';

export const findFailedCommands: Finder = ({ trace }) => {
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
};
