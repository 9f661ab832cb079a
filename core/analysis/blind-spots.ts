/** What a trace lacks. Every view, finding and verdict asks here before it states something. */
import { countOf } from '../base/units.ts';
import {
  type CommandTable,
  isSynchronisation,
  NONE,
  StatusCode,
  type Trace,
  type TraceQueue,
  TypeCode,
  type Warning,
} from '../trace/model.ts';

/** `whole`: it is not the whole run. `commands` and `waits`: some may be missing anywhere in it. */
type Loss = 'whole' | 'commands' | 'calls' | 'waits';

const LOSSES_BY_WARNING = new Map<string, Loss[]>([
  ['cut-off', ['whole', 'calls']],
  ['damaged-gzip', ['whole', 'waits']],
  ['damaged-records', ['whole', 'commands', 'waits']],
  ['stopped', ['whole']],
  ['recording-stopped', ['whole']],
  ['program-killed', ['whole']],
  ['still-running', ['whole']],
  ['extension-calls', ['commands', 'waits']],
  ['foreign-event', ['waits']],
  ['unknown-wait', ['waits']],
  ['wait-cycle', ['waits']],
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

export interface BlindSpots {
  /** Commands may be missing, so a device that seems idle may have been working. */
  commands: boolean;
  /** Waits between commands may be missing, so one that seems ready may not have been. */
  waits: boolean;
  /** The host may have waited for a command unseen. */
  hostWaits: boolean;
}

export function blindSpotsOf(trace: Trace): BlindSpots {
  return {
    commands: warningsOf(trace, 'commands').length > 0,
    waits: !!trace.meta.dependenciesUnknown || warningsOf(trace, 'waits').length > 0,
    hostWaits: trace.hostCalls.count === 0 || warningsOf(trace, 'calls').length > 0,
  };
}

export function isHostTimed({ devices }: Trace): boolean {
  return devices.some(({ timing }) => timing === 'host');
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
