import { countOf, formatDuration, formatPercent } from '../../base/units.ts';
import type { Fact } from '../blind-spots.ts';
import type { Analysis } from '../model.ts';
import { rankWaitsOf } from '../ranks.ts';
import type { Scope } from '../scope.ts';
import { SpanSet } from '../spans.ts';
import { isOfProgram } from '../wall/whole-span.ts';
import { failedBuilds, longBuilds } from './builds.ts';
import type { Raised } from './estimate.ts';
import { Claim, type Finder, type TraceEvidence } from './evidence.ts';
import { failedCommands } from './failed-commands.ts';
import { firstLaunches } from './first-launch.ts';
import { hardwareQueueLimit } from './hardware-queues.ts';
import { hazards } from './hazards.ts';
import { hostGaps } from './host-bound.ts';
import { repeatedAllocations, repeatedBuilds } from './made-anew.ts';
import { refusedOutOfOrder } from './out-of-order-refused.ts';
import { blockingTransfers } from './pageable-blocks-host.ts';
import { serialOutOfOrder, serialQueues } from './serial.ts';
import { smallLaunches } from './small-launches.ts';
import { smallTransfers } from './small-transfers.ts';
import { stragglers } from './straggler.ts';
import { dominantTransfers } from './transfers-dominate.ts';
import { blockingCalls, needlessSynchronisation } from './waiting-calls.ts';
import { workGroupFindings } from './work-groups.ts';

const OF_THE_TRACE: Finder<TraceEvidence>[] = [
  failedBuilds,
  failedCommands,
  hazards,
  refusedOutOfOrder,
  stragglers,
  longBuilds,
  { subject: 'uneven work-groups', needs: [], find: ({ trace }) => workGroupFindings(trace) },
];

/** A moment belongs to the first that explains it, so the more particular causes come first. */
const OF_EACH_PROCESS: Finder[] = [
  firstLaunches,
  repeatedBuilds,
  repeatedAllocations,
  needlessSynchronisation,
  blockingCalls,
  blockingTransfers,
  smallTransfers,
  dominantTransfers,
  hardwareQueueLimit,
  serialOutOfOrder,
  serialQueues,
  smallLaunches,
  hostGaps,
];

/** Beside the longest process, a shorter one than this is not worth advice. */
const LEAST_PROCESS_SHARE = 0.05;
/** A finder's tables are as large as the whole trace's, so it is asked about only the longest. */
const MOST_PROCESSES = 128;

/** Of the processes that show one thing, as the ranks of a job do, the worst speaks for all. */
function findInProcesses(
  finder: Finder,
  evidence: TraceEvidence,
  scopes: Scope[],
  taken: Map<Scope, SpanSet>,
): Raised[] {
  const several = evidence.figures.processes.length > 1;
  const run = isOfProgram(evidence.trace) ? 'the commands’ elapsed time' : 'the run';
  const found = scopes.flatMap((scope) => {
    const earlier = taken.get(scope) ?? new SpanSet();
    const claim = new Claim(earlier);
    const whole = several ? 'its time' : scope.has['whole-run'] ? run : 'the recorded part';
    const timeAndShare = (ns: number): string =>
      ns > scope.activeNs
        ? formatDuration(ns)
        : `${formatDuration(ns)} (${formatPercent(ns / scope.activeNs)} of ${whole})`;
    const findings = finder.find({ ...evidence, scope, claim, timeAndShare });
    if (findings.length === 0) return [];
    taken.set(scope, earlier.union(claim.spans));
    return [{ scope, claim, findings }];
  });
  const [worst, ...others] = found.sort((a, b) => b.claim.totalNs - a.claim.totalNs);
  if (found.length === 0) return [];
  const remarks = [
    worst.claim.cededNs > worst.claim.totalNs / 100 &&
      'Time that another finding explains is left out.',
    others.length > 0 &&
      `It also shows in ${evidence.figures.processes.length > MOST_PROCESSES ? 'at least ' : ''}${others.length === 1 ? others[0].scope.label : countOf(others.length, 'more process', 'more processes')}.`,
  ].filter((remark) => remark !== false);
  return worst.findings.map((finding, at) => ({
    found: {
      ...finding,
      title: several ? `${finding.title}, in ${worst.scope.label}` : finding.title,
      evidence: [finding.evidence, ...remarks].join(' '),
    },
    inProcesses: found.map(({ scope, claim, findings }) => ({
      scope,
      claimed: claim.spans,
      found: findings[at] ?? finding,
    })),
  }));
}

export function collectFindings(
  evidence: TraceEvidence,
  allScopes: Scope[],
): { raised: Raised[]; unchecked: Analysis['unchecked']; compiling: SpanSet } {
  const longestNs = allScopes.reduce((ns, { activeNs }) => Math.max(ns, activeNs), 0);
  const scopes = allScopes
    .filter(({ activeNs }) => activeNs > 0 && activeNs >= longestNs * LEAST_PROCESS_SHARE)
    .sort((a, b) => b.activeNs - a.activeNs)
    .slice(0, MOST_PROCESSES);
  const lackedBy = (needs: Fact[], among: Scope[]): Fact[] =>
    needs.filter((fact) => among.some(({ has }) => !has[fact]));
  const [ofTheTrace, ofEachProcess] = [
    OF_THE_TRACE.filter((finder) => finder.appliesTo?.(evidence.trace) ?? true),
    OF_EACH_PROCESS.filter((finder) => finder.appliesTo?.(evidence.trace) ?? true),
  ];
  // A rank that waits for others is not to blame for that time.
  const taken = new Map(scopes.map((scope) => [scope, rankWaitsOf(evidence.trace, scope)]));
  const raised = [
    ...ofTheTrace.flatMap((finder) =>
      lackedBy(finder.needs, allScopes).length === 0
        ? finder.find(evidence).map((found): Raised => ({ found, inProcesses: [] }))
        : [],
    ),
    ...ofEachProcess.flatMap((finder) => {
      const able = scopes.filter((scope) => lackedBy(finder.needs, [scope]).length === 0);
      return findInProcesses(finder, evidence, able, taken);
    }),
  ];
  // Where builds repeat, that is why they take so long.
  const rebuilds = raised.some(({ found }) => found.code === 'repeated-build');
  return {
    raised: raised.filter(({ found }) => !rebuilds || found.code !== 'building-dominates'),
    compiling: (
      raised.find(({ found }) => found.code === 'first-launch-compilation')?.inProcesses ?? []
    ).reduce((spans, { claimed }) => spans.union(claimed), new SpanSet()),
    unchecked: [...ofTheTrace, ...ofEachProcess]
      .map(({ subject, needs }) => ({ subject, lacks: lackedBy(needs, scopes) }))
      .filter(({ lacks }) => lacks.length > 0),
  };
}
