/** Puts traces from several hosts on the clock of the first, and says how far that may be off. */
import { median } from '../base/quantiles.ts';
import { CallCode, type ClockAlignment, type HostClock, type Trace } from '../trace/model.ts';

/** The time that it takes to read two clocks one after the other, generously. */
const READING_ERROR_NS = 5000;
/** An origin past the year 2001 is a date, as PyTorch's is, and no time since a boot. */
const LEAST_DATE_NS = 10n ** 18n;

export interface Aligned {
  /** For each trace, its origin on the first one's clock. */
  origins: bigint[];
  /** The worst of all. Absent where they share one clock. */
  alignment?: ClockAlignment;
}

/** Traces that share a clock, and what to add to its readings. */
interface Host extends ClockAlignment {
  clock: HostClock | undefined;
  traces: Trace[];
  shift: bigint;
}

function clockOf({ meta, origin }: Trace): HostClock | undefined {
  return meta.clock ?? (origin > LEAST_DATE_NS ? { boot: '', wallOffset: '0' } : undefined);
}

function wallShift(from: HostClock, to: HostClock): bigint {
  return BigInt(from.wallOffset) - BigInt(to.wallOffset);
}

function sharesKernel(a: HostClock, b: HostClock): boolean {
  return a.boot !== '' && a.boot === b.boot;
}

/** Under one kernel, only a time namespace makes the monotonic clocks differ. */
function isSameClock(a: HostClock | undefined, b: HostClock | undefined): boolean {
  return !!a && !!b && sharesKernel(a, b) && Math.abs(Number(wallShift(a, b))) < 1e6;
}

function byWallClock(trace: Trace, first: Trace): Omit<Host, 'traces'> {
  const [clock, to] = [clockOf(trace), clockOf(first)];
  if (!clock || !to)
    return { clock, shift: first.origin - trace.origin, method: 'start', errorNs: null };
  const apartNs = sharesKernel(clock, to) ? 0 : (clock.errorNs ?? NaN) + (to.errorNs ?? NaN);
  const errorNs = Number.isNaN(apartNs) ? null : apartNs + 2 * READING_ERROR_NS;
  return { clock, shift: wallShift(clock, to), method: 'wall-clock', errorNs };
}

/** For each call that all ranks make together: when the last of these entered, and the first left. */
interface Meetings {
  names: string;
  entered: number[];
  left: number[];
}

function meetingsOf({ traces, shift }: Host, zero: bigint): Meetings | null {
  const sequences = new Set<string>();
  const [entered, left]: number[][] = [[], []];
  for (const { hostCalls, threads, names, origin } of traces) {
    const offset = Number(origin + shift - zero);
    const ofProcess = new Map<number | undefined, string[]>();
    for (let call = 0; call < hostCalls.count; call++) {
      if (hostCalls.kind[call] !== CallCode['all-ranks']) continue;
      const { process } = threads[hostCalls.thread[call]];
      const own = ofProcess.get(process) ?? [];
      ofProcess.set(process, own);
      const at = own.push(names[hostCalls.name[call]]) - 1;
      entered[at] = Math.max(entered[at] ?? -Infinity, hostCalls.start[call] + offset);
      left[at] = Math.min(left[at] ?? Infinity, hostCalls.end[call] + offset);
    }
    for (const own of ofProcess.values()) sequences.add(own.join());
  }
  // Where ranks were recorded for different times, the k-th meeting of one is not the k-th of another.
  return sequences.size === 1 ? { names: [...sequences][0], entered, left } : null;
}

/** No rank leaves a meeting before all have entered it, which bounds the difference of two clocks. */
function byMeetings(own: Meetings, theirs: Meetings): { shiftNs: number; errorNs: number } {
  const differences = own.left.map((time, at) => theirs.left[at] - time);
  const least = own.left.reduce(
    (ns, time, at) => Math.max(ns, theirs.entered[at] - time),
    -Infinity,
  );
  const most = own.entered.reduce((ns, time, at) => Math.min(ns, theirs.left[at] - time), Infinity);
  if (least <= most) {
    const shiftNs = Math.min(most, Math.max(least, median(differences)));
    return { shiftNs, errorNs: Math.max(most - shiftNs, shiftNs - least) };
  }
  // The clocks drifted, so that no one shift suits every meeting.
  const shiftNs = (least + most) / 2;
  const errorNs = differences.reduce((ns, each) => Math.max(ns, Math.abs(each - shiftNs)), 0);
  return { shiftNs, errorNs };
}

function refine(host: Host, theirs: Meetings | null, zero: bigint): void {
  const own = meetingsOf(host, zero);
  if (!own || own.names !== theirs?.names) return;
  const { shiftNs, errorNs } = byMeetings(own, theirs);
  const known = host.errorNs ?? Infinity;
  // Meetings that the wall clocks rule out are those of another run.
  if (errorNs >= known || Math.abs(shiftNs) > known + errorNs) return;
  host.shift += BigInt(Math.round(shiftNs));
  host.method = 'meetings';
  host.errorNs = Math.ceil(errorNs);
}

export function alignClocks(traces: Trace[]): Aligned {
  const [first] = traces;
  const hosts: Host[] = [];
  const hostOf = traces.map((trace) => {
    let host = hosts.find(({ clock }) => isSameClock(clock, trace.meta.clock));
    if (!host) hosts.push((host = { ...byWallClock(trace, first), traces: [] }));
    host.traces.push(trace);
    return host;
  });
  const [reference, ...others] = hosts;
  const meetings = others.length > 0 ? meetingsOf(reference, first.origin) : null;
  for (const host of others) refine(host, meetings, first.origin);

  const severity = ({ method, errorNs }: ClockAlignment): number =>
    method === 'start' ? Infinity : (errorNs ?? Number.MAX_VALUE);
  const worst = [...others, ...traces.flatMap(({ meta }) => meta.alignment ?? [])]
    .sort((a, b) => severity(b) - severity(a) || 0)
    .at(0);
  return {
    origins: traces.map(({ origin }, at) => origin + hostOf[at].shift),
    alignment: worst && { method: worst.method, errorNs: worst.errorNs },
  };
}
