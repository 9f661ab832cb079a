import { countOf, formatDuration, formatPercent } from '../../base/units.ts';
import { NONE, TypeCode } from '../../trace/model.ts';
import { commandLabel } from '../commands.ts';
import { type Evidence, Examples, type Finder } from './evidence.ts';

/** No compiler is quicker than this, and a busy machine can delay any launch by about as much. */
const MIN_EXCESS_NS = 10_000_000;
const TIMES_THE_USUAL = 5;
const MIN_SHARE = 0.02;

/** Some drivers compile inside the enqueue call, some before START and some after it. */
function excessOf(evidence: Evidence, row: number, callNs: number, usualNs = Infinity): number {
  const { trace, readyAt, working } = evidence;
  const { submit, start, end } = trace.commands;
  const from = submit[row] > readyAt[row] ? submit[row] : readyAt[row];
  const stalledNs = from > -Infinity ? start[row] - from - working.within(from, start[row]) : 0;
  const ranNs = end[row] - start[row];
  const slowerNs = ranNs > usualNs * TIMES_THE_USUAL ? ranNs - usualNs : 0;
  return Math.max(callNs, stalledNs + slowerNs);
}

export const findFirstLaunches: Finder = (evidence) => {
  const { trace, figures, activeNs } = evidence;
  const { commands, hostCalls, traits } = trace;
  const slowCalls = new Map<number, number>();
  for (let call = 0; call < hostCalls.count; call++) {
    const ns = hostCalls.end[call] - hostCalls.start[call];
    if (ns >= MIN_EXCESS_NS) slowCalls.set(hostCalls.command[call], ns);
  }
  const usual = new Map(
    figures.statistics
      .filter(({ type }) => type === 'kernel')
      .map(({ name, count, medianNs, minNs }) => [name, count > 2 ? medianNs : minNs]),
  );

  const slow = new Examples();
  const latestTraits = new Int32Array(trace.names.length).fill(NONE);
  const traitsSeen = new Uint8Array(traits.length);
  const localOf = (entry: number) => traits[entry].range?.local?.join();
  for (let row = 0; row < commands.count; row++) {
    if (commands.type[row] !== TypeCode.kernel) continue;
    const name = commands.name[row];
    const entry = commands.traits[row];
    const latest = latestTraits[name];
    const seen = traitsSeen[entry];
    latestTraits[name] = entry;
    traitsSeen[entry] = 1;
    if (latest !== NONE && seen) continue;
    const usualNs = latest === NONE ? usual.get(name) : undefined;
    const excessNs = excessOf(evidence, row, slowCalls.get(row) ?? 0, usualNs);
    if (excessNs >= MIN_EXCESS_NS && (latest === NONE || localOf(latest) !== localOf(entry)))
      slow.add(row, excessNs);
  }
  if (slow.count === 0 || slow.totalNs < activeNs * MIN_SHARE) return [];
  return [
    {
      code: 'first-launch-compilation',
      severity: 'note',
      title: 'First launches probably include compilation',
      evidence: `${countOf(slow.count, 'first launch', 'first launches')} of a kernel, or of a local size, lost ${formatDuration(slow.totalNs)} (${formatPercent(Math.min(1, slow.totalNs / activeNs))} of the run). The worst, ${commandLabel(trace, slow.rows[0])}, lost ${formatDuration(slow.worstNs)}.`,
      nextStep:
        'Launch each kernel once with each of its local sizes before timing it, and keep the driver’s kernel cache between runs.',
      rows: slow.rows,
    },
  ];
};
