import { formatDuration } from '../base/units.ts';
import { COMMAND_STATUSES, type CommandRow, NONE, type Trace, TypeCode } from '../trace/model.ts';
import { commandLabel, deviceOfCommand, doneAt, queueLabel } from './commands.ts';
import { type Analysis, START_REASONS, type StartReason } from './model.ts';
import { WAIT_LABELS } from './waits.ts';

export const START_REASON_LABELS: Record<StartReason, string> = {
  ...WAIT_LABELS,
  dependency: 'A dependency',
  'queue-order': 'The queue’s order',
  barrier: 'A barrier',
  'user-event': 'A user event',
};

export interface StartExplanation {
  reason: StartReason;
  /** The command that the sentence names, or NONE. */
  cause: CommandRow;
  sentence: string;
}

/** Commands without times, such as barriers on some drivers, end with what they waited for. */
function endOfCause({ commands }: Trace, { starts }: Analysis, row: CommandRow): number {
  let cause = starts.cause[row];
  while (cause !== NONE && Number.isNaN(commands.end[cause])) cause = starts.cause[cause];
  return cause === NONE ? NaN : doneAt(commands, cause);
}

/** As `HostActivity.queuedAt`, which is not kept. */
function queuedAt({ commands, hostCalls }: Trace, row: CommandRow): number {
  if (!Number.isNaN(commands.queued[row])) return commands.queued[row];
  const calledAt = hostCalls.start[hostCalls.command.lastIndexOf(row)];
  return calledAt <= commands.start[row] ? calledAt : NaN;
}

function sentenceFor(trace: Trace, analysis: Analysis, row: CommandRow): string {
  const { commands } = trace;
  if (commands.type[row] === TypeCode.user)
    return 'The host creates a user event, and decides when it is complete.';
  if (Number.isNaN(commands.start[row]))
    return {
      failed: 'It failed, or something that it waited for did.',
      unfinished: 'It had not finished when the trace ended.',
      complete: 'The trace lacks the times that would tell.',
    }[COMMAND_STATUSES[commands.status[row]]];

  const cause = analysis.starts.cause[row];
  const named = cause === NONE ? '' : commandLabel(trace, cause);
  const freeAt = endOfCause(trace, analysis, row);
  const queued = queuedAt(trace, row);
  const freedLast = Number.isNaN(queued) || freeAt >= queued;
  const delay = formatDuration(Math.max(0, commands.start[row] - (freedLast ? freeAt : queued)));
  const event = freedLast ? `${named} had ended` : 'the host had enqueued it';
  const share = analysis.starts.hasOneCause[row] ? 'all' : 'most';

  switch (START_REASONS[analysis.starts.reason[row]]) {
    case 'dependency':
      return `It waited for ${named}, the last of its wait list to end, and started ${delay} later.`;
    case 'queue-order':
      return `It waited for ${named}, ahead of it on ${queueLabel(trace, commands.queue[row])}, and started ${delay} later.`;
    case 'barrier':
      return `It was held behind the barrier ${named}, and started ${delay} after that opened.`;
    case 'user-event':
      return `It waited for the host to complete the user event ${named}, and started ${delay} later.`;
    case 'late-host':
      if (Number.isNaN(freeAt)) return `It started ${delay} after the host enqueued it.`;
      if (analysis.repeatStarts.includes(row))
        return `It begins a repeat, and started ${delay} after it was enqueued.`;
      return `The host enqueued it ${formatDuration(Math.max(0, queued - freeAt))} after ${named} had ended, and it started ${delay} later.`;
    case 'other-commands':
      return `It started ${delay} after ${event}, and spent ${share} of that waiting behind other commands on its device.`;
    case 'driver':
      return `It started ${delay} after ${event}. Nothing else ran on its device for ${share} of that, which is driver latency.`;
    case 'unknown':
      if (!Number.isNaN(queued))
        return `It started ${delay} after ${event}, and the trace cannot tell why.`;
      return `${Number.isNaN(freeAt) ? '' : `It started ${delay} after ${event}. `}The trace does not tell when it was enqueued, so the cause is unknown.`;
  }
}

/** Why a command started when it did, for a person to read. */
export function explainStart(trace: Trace, analysis: Analysis, row: CommandRow): StartExplanation {
  const sentences = [sentenceFor(trace, analysis, row)];
  if (analysis.lacks.includes('wait-lists')) sentences.push('This trace may lack waits.');
  if (deviceOfCommand(trace, row)?.timing === 'host') sentences.push('Times are the host’s.');
  return {
    reason: START_REASONS[analysis.starts.reason[row]],
    cause: analysis.starts.cause[row],
    sentence: sentences.join(' '),
  };
}
