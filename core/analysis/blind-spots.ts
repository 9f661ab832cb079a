/** What a trace lacks. Every view, finding and verdict asks here before it states something. */
import { countOf } from '../base/units.ts';
import {
  CallCode,
  type CommandTable,
  isSynchronisation,
  NONE,
  StatusCode,
  type Trace,
  type TraceQueue,
  TypeCode,
  type Warning,
} from '../trace/model.ts';
import { deviceOfCommand } from './commands.ts';
import type { Process } from './processes.ts';

/** `whole`: it is not the whole run. `commands` and `waits`: some may be missing anywhere in it. */
type Loss = 'whole' | 'commands' | 'calls' | 'waits';

const LOSSES_BY_WARNING = new Map<string, Loss[]>([
  ['cut-off', ['whole', 'calls']],
  ['damaged-gzip', ['whole', 'waits']],
  ['damaged-records', ['whole', 'commands', 'waits']],
  ['spans-lost', ['whole']],
  ['stopped', ['whole']],
  ['recording-stopped', ['whole']],
  ['program-killed', ['whole']],
  ['still-running', ['whole']],
  ['launches-lost', ['whole', 'commands', 'waits']],
  ['no-cupti', ['commands']],
  ['extension-calls', ['commands', 'waits']],
  ['range-shares-time', ['commands', 'waits']],
  ['foreign-event', ['waits']],
  ['unknown-wait', ['waits']],
  ['wait-cycle', ['waits']],
  ['stream-waits-unknown', ['waits']],
]);

function warningsOf({ warnings }: Trace, loss: Loss): Warning[] {
  return warnings.filter(({ code }) => LOSSES_BY_WARNING.get(code)?.includes(loss));
}

/** Whether it did work, and the trace does not tell when. Some drivers do not time what moves nothing. */
export function ranUntimed({ type, status, end }: CommandTable, row: number): boolean {
  return (
    Number.isNaN(end[row]) &&
    status[row] === StatusCode.complete &&
    !isSynchronisation(type[row]) &&
    (type[row] < TypeCode.map || type[row] > TypeCode.migrate)
  );
}

/** Whether it may have kept its device busy at a time that the trace does not tell. */
export function mayHaveRunUnseen(commands: CommandTable, row: number): boolean {
  if (commands.status[row] === StatusCode.complete) return ranUntimed(commands, row);
  return !isSynchronisation(commands.type[row]);
}

/** Why the trace is not the whole of its run, a sentence for each reason. Empty for a whole one. */
export function whyPartial(trace: Trace): string[] {
  const { commands } = trace;
  const endsUntimed = new Uint8Array(trace.queues.length);
  let unfinished = 0;
  for (let row = 0; row < commands.count; row++) {
    const queue = commands.queue[row];
    // A user event that nobody sets holds nothing up by itself.
    if (queue === NONE) continue;
    if (commands.status[row] === StatusCode.unfinished) unfinished++;
    else if (!Number.isNaN(commands.end[row])) endsUntimed[queue] = 0;
    else if (ranUntimed(commands, row)) endsUntimed[queue] = 1;
  }
  return [
    ...warningsOf(trace, 'whole').map(({ message }) => message),
    ...(unfinished > 0 ? [`${countOf(unfinished, 'command')} had not finished.`] : []),
    ...(endsUntimed.includes(1) ? ['The last command of a queue has no times.'] : []),
  ];
}

/** What a statement may rest on, each worded to follow "This trace does not tell". */
export const FACTS = {
  'whole-run': 'the whole run',
  'every-command': 'when every command ran',
  'device-times': 'the device’s own times',
  'enqueue-times': 'when commands were enqueued',
  'wait-lists': 'every wait between commands',
  'queue-order': 'whether queues run in order',
  'host-calls': 'the host’s calls',
  'host-waits': 'what the host waited for',
};
export type Fact = keyof typeof FACTS;
export type Facts = Record<Fact, boolean>;

/** Fewer commands without times are stepped over one by one, and leave the rest to be judged. */
const MOST_UNTIMED = 0.01;

export function factsOf(
  trace: Trace,
  { rows, calls }: Process,
  queuedAt: Float64Array,
  hostTimed: Uint8Array,
  isWhole: boolean,
): Facts {
  const { commands, hostCalls, queues, meta } = trace;
  const usedQueues = new Set<number>();
  let latestQueue = NONE;
  let [timed, untimed, enqueued] = [0, 0, 0];
  for (let place = 0; place < rows.length; place++) {
    const row = rows[place];
    const queue = commands.queue[row];
    if (queue === NONE) continue;
    if (queue !== latestQueue) usedQueues.add((latestQueue = queue));
    if (Number.isNaN(commands.end[row])) untimed += Number(ranUntimed(commands, row));
    else {
      timed++;
      if (!Number.isNaN(queuedAt[row])) enqueued++;
    }
  }
  const used = [...usedQueues].map((queue) => queues[queue]);
  const keeps = (loss: Loss): boolean => warningsOf(trace, loss).length === 0;
  // Other tools write their queues in any order, so a cut can take commands from the middle of the run.
  const isThinned = !!meta.dependenciesUnknown && used.length > 1 && !keeps('calls');
  const { starts } = hostCalls.waitsFor;
  const namesNothing = (call: number): boolean =>
    hostCalls.kind[call] === CallCode.wait && starts[call] === starts[call + 1];
  return {
    'whole-run': isWhole,
    'every-command': keeps('commands') && !isThinned && untimed <= timed * MOST_UNTIMED,
    'device-times': ![...usedQueues].some((queue) => hostTimed[queue]),
    'enqueue-times': enqueued >= timed / 2,
    'wait-lists': !meta.dependenciesUnknown && keeps('waits'),
    'queue-order': !used.some(({ orderUnknown }) => orderUnknown),
    'host-calls': calls.length > 0,
    'host-waits':
      calls.length > 0 && keeps('calls') && !(meta.dependenciesUnknown && calls.some(namesNothing)),
  };
}

export function isHostTimed({ devices }: Trace): boolean {
  return devices.some(({ timing }) => timing === 'host');
}

/** The host may see several commands end at once, which leaves all but the first hardly any time. */
export function maySeemTooShort(trace: Trace, row: number): boolean {
  const { queued, start } = trace.commands;
  return !(start[row] <= queued[row]) && deviceOfCommand(trace, row)?.timing === 'host';
}

/** For each of `Trace.queues`, 1 if the host's clock stands in for its device's. */
export function hostTimedFlags({ devices, queues }: Trace): Uint8Array {
  const hostTimed = new Set(devices.filter(({ timing }) => timing === 'host').map(({ id }) => id));
  return Uint8Array.from(queues, ({ device }) => Number(hostTimed.has(device)));
}

/** Whether the driver granted out-of-order execution. Undefined where the trace cannot tell. */
export function outOfOrderGranted({ outOfOrder, orderUnknown }: TraceQueue): boolean | undefined {
  return orderUnknown ? undefined : outOfOrder;
}
