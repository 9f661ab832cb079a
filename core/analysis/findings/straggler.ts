import { countOf, formatDuration, formatPercent } from '../../base/units.ts';
import { isSynchronisation, NONE, type Trace } from '../../trace/model.ts';
import { commandLabel } from '../commands.ts';
import type { Finding, RankUse } from '../model.ts';
import { hasRanks, ownNs } from '../ranks.ts';
import { Examples, type Finder, type TraceEvidence } from './evidence.ts';

const LEAST_SHARE = 0.15;
const LEAST_EXCESS_NS = 1e6;
/** Of the excess, for the device or the host to be named alone. */
const MAIN_CAUSE = 2 / 3;
const LEAST_WAITING_SHARE = 0.25;

const spanNs = (use: RankUse): number => ownNs(use) + (use.waitingNs ?? 0);
const nameOf = ({ rank }: RankUse): string => `rank ${rank}`;

/** The rank that has most of something, if it has clearly more than the rank in the middle. */
function outlier(ranks: RankUse[], amount: (use: RankUse) => number) {
  const sorted = ranks.toSorted((a, b) => amount(b) - amount(a));
  const [slow, typical] = [sorted[0], sorted[sorted.length >> 1]];
  const excessNs = amount(slow) - amount(typical);
  if (excessNs < Math.max(LEAST_EXCESS_NS, spanNs(slow) * LEAST_SHARE)) return null;
  const alike = sorted.slice(1).filter((use) => amount(use) > amount(typical) + excessNs * 0.75);
  return { slow, typical, alike };
}

interface Tally {
  examples: Examples;
  /** Work-items, or bytes. */
  size: number;
}

function talliesOf({ commands, queues, processes, traits }: Trace, { rank }: RankUse) {
  const ids = new Set(processes.filter((each) => each.rank === rank).map(({ id }) => id));
  const isOwn = queues.map(({ process }) => ids.has(process ?? NONE));
  const tallies = new Map<number, Tally>();
  for (let row = 0; row < commands.count; row++) {
    const ns = commands.end[row] - commands.start[row];
    if (!isOwn[commands.queue[row]] || !(ns > 0) || isSynchronisation(commands.type[row])) continue;
    const tally = tallies.get(commands.name[row]) ?? { examples: new Examples(), size: 0 };
    tallies.set(commands.name[row], tally);
    tally.examples.add(row, ns);
    const { range } = traits[commands.traits[row]];
    tally.size += range?.global.reduce((items, size) => items * size) ?? (commands.bytes[row] || 0);
  }
  return tallies;
}

type Cause = Pick<Finding, 'evidence' | 'nextStep' | 'rows'>;

function onTheDevice(trace: Trace, slow: RankUse, typical: RankUse): Cause {
  const theirs = talliesOf(trace, typical);
  const excessOf = ([name, own]: [number, Tally]): number =>
    own.examples.totalNs - (theirs.get(name)?.examples.totalNs ?? 0);
  const worst = [...talliesOf(trace, slow)].sort((a, b) => excessOf(b) - excessOf(a)).at(0);
  if (!worst || excessOf(worst) < (slow.deviceNs - typical.deviceNs) / 10) {
    return {
      evidence:
        'Its commands run no longer than the others’, but it waits longer for them to start.',
      nextStep: 'See whether it shares its device with another rank or program.',
      rows: worst?.[1].examples.rows ?? [],
    };
  }
  const [name, own] = worst;
  const other = theirs.get(name);
  const timeOf = ({ examples }: Tally): string =>
    `${formatDuration(examples.totalNs)} in ${countOf(examples.count, 'command')}`;
  return {
    evidence: `${trace.names[name]} differs most: ${timeOf(own)}, against ${other ? timeOf(other) : 'none'}.`,
    nextStep:
      !other || own.size > other.size * 1.1
        ? 'It is given more to do. Share the work more evenly.'
        : 'Its commands are no larger than the others’. See whether its data makes them longer, or its device is slower or shared.',
    rows: own.examples.rows,
  };
}

function onTheHost(trace: Trace, { afterLongestGap: row }: RankUse): Cause {
  return {
    evidence: row === NONE ? '' : `Its longest gap comes before ${commandLabel(trace, row)}.`,
    nextStep:
      'See what this rank alone does between its commands, such as output, and whether it shares its cores.',
    rows: row === NONE ? [] : [row],
  };
}

function findStraggler(trace: Trace, ranks: RankUse[]): Finding | null {
  const seesWaits = ranks[0].waitingNs !== null;
  // Where waits are unseen they pass for the host's time, and can hide a slow device.
  const byOwnTime = outlier(ranks, ownNs);
  const found = byOwnTime ?? (seesWaits ? null : outlier(ranks, ({ deviceNs }) => deviceNs));
  if (!found) return null;
  const { slow, typical, alike } = found;
  const deviceNs = Math.max(0, slow.deviceNs - typical.deviceNs);
  const deviceShare = deviceNs / (deviceNs + Math.max(0, slow.hostNs - typical.hostNs));
  const causes = [
    ...(deviceShare > 1 - MAIN_CAUSE ? [onTheDevice(trace, slow, typical)] : []),
    ...(deviceShare < MAIN_CAUSE ? [onTheHost(trace, slow)] : []),
  ];
  const what =
    causes.length > 1
      ? 'its device and its host are slow'
      : `its ${deviceShare > 0.5 ? 'device' : 'host'} is slow`;
  const place = new Set(ranks.map(({ host }) => host)).size > 1 ? ` on ${slow.host}` : '';
  const timesOf = (use: RankUse): string =>
    `${formatDuration(use.deviceNs)} on its device and ${formatDuration(use.hostNs)} on its host`;
  const sentences = [
    `It spent ${timesOf(slow)}.`,
    `${ranks.length > 2 ? `A typical one, ${nameOf(typical)},` : `Rank ${typical.rank}`} spent ${timesOf(typical)}${typical.waitingNs ? `, and waited in MPI for ${formatDuration(typical.waitingNs)}` : ''}.`,
    ...causes.map(({ evidence }) => evidence),
    alike.length > 0 &&
      `${alike.length === 1 ? `Rank ${alike[0].rank} is` : `${alike.length} more ranks are`} nearly as slow.`,
    !seesWaits && 'Waits in MPI were not recorded, and count as the host’s time.',
  ];
  return {
    code: 'straggler',
    severity: 'advice',
    title: `Rank ${slow.rank}${place} is the straggler: ${what}`,
    evidence: sentences.filter(Boolean).join(' '),
    nextStep: causes.map(({ nextStep }) => nextStep).join(' '),
    rows: causes.flatMap(({ rows }) => rows),
  };
}

/** Even the rank that waits least does so for long, so no one rank is to blame. */
function findWaiting(ranks: RankUse[]): Finding | null {
  const shareOf = (use: RankUse): number => (use.waitingNs ?? 0) / spanNs(use);
  const least = ranks.reduce((a, b) => (shareOf(b) < shareOf(a) ? b : a));
  if (!(shareOf(least) >= LEAST_WAITING_SHARE)) return null;
  return {
    code: 'waiting-for-ranks',
    severity: 'advice',
    title: 'Every rank’s device is idle while it waits in MPI',
    evidence: `Even ${nameOf(least)}, which waits least, does so for ${formatDuration(least.waitingNs)}, ${formatPercent(shareOf(least))} of its time.`,
    nextStep:
      'Enqueue the work that needs no message before waiting for one. If the ranks take turns at being late, even out each step.',
    rows: [],
  };
}

export const stragglers: Finder<TraceEvidence> = {
  subject: 'a slow rank',
  appliesTo: hasRanks,
  needs: ['every-command', 'host-calls'],
  find: ({ trace, figures: { ranks } }) =>
    ranks.length === 0
      ? []
      : [findStraggler(trace, ranks), findWaiting(ranks)].filter((finding) => finding !== null),
};
