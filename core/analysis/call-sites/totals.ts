import { NO_STACK } from '../../trace/host-model.ts';
import { HOST_CALL_KINDS, isSynchronisation, NONE, type Trace } from '../../trace/model.ts';
import { doneAt } from '../commands.ts';
import { PART_OF_CALL } from '../wall/parts.ts';
import { siteOfStacks } from './sites.ts';

/** What one line of the program asked of OpenCL. */
export interface CallSite {
  /** Index into `Trace.frames`. */
  frame: number;
  /** Its commands, or its calls if it enqueued none. One line of Python makes many calls. */
  count: number;
  callCount: number;
  commandCount: number;
  /** How long its commands ran. */
  deviceNs: number;
  /** How long the host was in its calls, and in those of them that wait. */
  hostNs: number;
  waitNs: number;
  /** The call that took longest, its command included. One that enqueued comes first. */
  costliest: number;
}

const MAX_CALL_SITES = 10_000;

/** Costliest first. Empty for a trace without stacks. */
export function callSitesOf(trace: Trace): CallSite[] {
  const { commands, hostCalls, frames } = trace;
  if (frames.length === 0) return [];
  const siteOf = siteOfStacks(trace);
  const waits = HOST_CALL_KINDS.map((kind) =>
    ['waiting', 'ranks'].includes(PART_OF_CALL[kind] ?? ''),
  );
  const sites = new Array<CallSite | undefined>(frames.length).fill(undefined);
  const mostNs = new Float64Array(frames.length).fill(-1);
  for (let call = 0; call < hostCalls.count; call++) {
    if (hostCalls.stack[call] === NO_STACK) continue;
    const frame = siteOf[hostCalls.stack[call]];
    const site = (sites[frame] ??= {
      frame,
      count: 0,
      callCount: 0,
      commandCount: 0,
      deviceNs: 0,
      hostNs: 0,
      waitNs: 0,
      costliest: call,
    });
    const row = hostCalls.command[call];
    const hostNs = hostCalls.end[call] - hostCalls.start[call] || 0;
    const works = row !== NONE && !isSynchronisation(commands.type[row]);
    const deviceNs = (works && doneAt(commands, row) - commands.start[row]) || 0;
    site.callCount++;
    if (row !== NONE && ++site.commandCount === 1) mostNs[frame] = -1;
    site.count = site.commandCount || site.callCount;
    site.deviceNs += deviceNs;
    site.hostNs += hostNs;
    if (waits[hostCalls.kind[call]]) site.waitNs += hostNs;
    if (hostNs + deviceNs <= mostNs[frame] || (row === NONE && site.commandCount > 0)) continue;
    mostNs[frame] = hostNs + deviceNs;
    site.costliest = call;
  }
  const costOf = ({ deviceNs, hostNs }: CallSite): number => Math.max(deviceNs, hostNs);
  return sites
    .filter((site) => site !== undefined)
    .sort((a, b) => costOf(b) - costOf(a))
    .slice(0, MAX_CALL_SITES);
}

/** The commands that a call site enqueued. */
export function commandsOfSite(trace: Trace, frame: number): number[] {
  const siteOf = siteOfStacks(trace);
  const rows: number[] = [];
  trace.commands.stack.forEach((stack, row) => siteOf[stack] === frame && rows.push(row));
  return rows;
}
