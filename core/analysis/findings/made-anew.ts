/** What a program makes again and again, where once would do. */
import { groups } from 'd3';
import { firstAfter, firstFrom } from '../../base/sorted-rows.ts';
import { countOf, formatBytes, formatDuration } from '../../base/units.ts';
import { CallCode, NONE, type Trace, type TraceBuffer } from '../../trace/model.ts';
import { describeCalls } from '../call-sites/sites.ts';
import type { Finder, Found, ProcessEvidence } from './evidence.ts';

const LEAST_REPEATS = 2;

function callsOfKind({ trace, scope }: ProcessEvidence, code: number): Uint32Array {
  return scope.calls.filter((call) => trace.hostCalls.kind[call] === code);
}

/** The first command that the process enqueued from `time` on, or NONE. */
function commandAfter({ scope: { rows }, host }: ProcessEvidence, time: number): number {
  return rows.at(firstFrom(rows, host.enqueuedAt, time)) ?? NONE;
}

function claimCalls(evidence: ProcessEvidence, calls: number[]): void {
  const { trace, scope, claim } = evidence;
  const { start, end } = trace.hostCalls;
  for (const call of calls.sort((a, b) => a - b)) {
    const row = commandAfter(evidence, start[call]);
    if (row !== NONE && end[call] > start[call])
      claim.take(row, start[call], end[call], scope.working);
  }
}

function durationOf({ hostCalls: { start, end } }: Trace, calls: number[]): string {
  return formatDuration(calls.reduce((ns, call) => ns + (end[call] - start[call] || 0), 0));
}

function findRebuilds(evidence: ProcessEvidence): Found[] {
  const { trace, figures } = evidence;
  const { hostCalls, threads } = trace;
  const builds = new Map(trace.builds.map((build) => [`${build.thread} ${build.start}`, build]));
  const all = Array.from(callsOfKind(evidence, CallCode.build), (call) => ({
    call,
    next: commandAfter(evidence, hostCalls.start[call]),
    build: builds.get(`${threads[hostCalls.thread[call]].id} ${hostCalls.start[call]}`),
  })).filter(({ next, build }) => next !== NONE && build?.failedWith === undefined);
  const deviceOf = (row: number): number | undefined =>
    trace.queues[trace.commands.queue[row]]?.device;
  // One source is rightly built once for each device, and before any launch once for each context.
  const repeats = groups(
    all.filter(({ build }) => build?.digest !== undefined),
    ({ build, call, next }) =>
      [build?.digest, build?.options, hostCalls.name[call], deviceOf(next)].join('\n'),
  ).flatMap(([, same]) => same.filter(({ next }, at) => at > 0 && next !== same[at - 1].next));

  const { iterations } = figures;
  const inLoop =
    iterations &&
    all.filter(
      ({ next }) =>
        next >= iterations.firstRows[1] && next < iterations.firstRows[iterations.count],
    );
  const isSame = repeats.length >= LEAST_REPEATS;
  const isInEach = inLoop && new Set(inLoop.map(({ next }) => next)).size >= iterations.count - 1;
  const calls = (isSame ? repeats : isInEach ? inLoop : [])
    .filter(({ build }) => build ?? builds.size === 0)
    .map(({ call }) => call);
  // With a build go the calls that made its program, unless another build is among them.
  const repeated = new Set(calls);
  const dropped = groups(all, ({ next }) => next).flatMap(([, together]) => {
    const own = together.filter(({ call }) => repeated.has(call));
    const isAlone = own.length > 0 && own.length === together.filter(({ build }) => build).length;
    return (isAlone ? together : own).map(({ call }) => call);
  });
  if (calls.length < LEAST_REPEATS) return [];
  claimCalls(evidence, dropped);
  return [
    {
      code: 'repeated-build',
      severity: 'advice',
      title: isSame
        ? 'The same program is built again and again'
        : 'A program is built in each iteration',
      evidence: `${countOf(calls.length, 'build')} ${isSame ? 'repeated the source and options of an earlier one' : 'came after the first iteration'}, and took ${durationOf(trace, dropped)}: ${describeCalls(trace, calls)}.`,
      nextStep: isSame
        ? 'Build it once, and keep the program and its kernels.'
        : 'Build once, before the loop. Where the source or its options change, pass what changes as a kernel argument.',
      rows: [...new Set(evidence.claim.rows)],
      stack: hostCalls.stack[calls[0]],
      ...(isSame && { remedy: { change: { dropped }, condition: 'if it were built once' } }),
    },
  ];
}

export const repeatedBuilds: Finder = {
  subject: 'repeated builds',
  appliesTo: ({ hostCalls: { kind } }) =>
    kind.indexOf(CallCode.build) !== kind.lastIndexOf(CallCode.build),
  needs: [],
  find: findRebuilds,
};

/** The buffers that some command read before any wrote them: they were made with their data. */
function madeWithData({ trace: { commands, traits }, scope }: ProcessEvidence): Set<number> {
  const [used, filled] = [new Set<number>(), new Set<number>()];
  const isSeen = new Uint8Array(traits.length);
  for (const row of scope.rows) {
    if (isSeen[commands.traits[row]]) continue;
    isSeen[commands.traits[row]] = 1;
    const { reads = [], writes = [] } = traits[commands.traits[row]];
    for (const { buffer } of reads) if (!used.has(buffer)) filled.add(buffer);
    for (const { buffer } of [...reads, ...writes]) used.add(buffer);
  }
  return filled;
}

const MANY_BUFFERS = 8;

function findNewBuffers(evidence: ProcessEvidence): Found[] {
  const { trace, figures } = evidence;
  const { start, end, thread } = trace.hostCalls;
  const [allocations, releases] = [CallCode.allocate, CallCode.release].map((code) =>
    callsOfKind(evidence, code),
  );
  function callAt(calls: Uint32Array, time: number | undefined, { process }: TraceBuffer): number {
    if (time === undefined) return NONE;
    const call = calls[firstAfter(calls, start, time) - 1] ?? NONE;
    const isOwn =
      call !== NONE && (process === undefined || trace.threads[thread[call]].process === process);
    return isOwn && time <= end[call] ? call : NONE;
  }
  const made = trace.buffers
    .map((buffer) => ({ buffer, call: callAt(allocations, buffer.created, buffer) }))
    .filter(({ buffer, call }) => call !== NONE && !buffer.shared)
    .sort((a, b) => a.call - b.call);

  // Each could have taken over one of its size and place that had been released.
  const anew = groups(made, ({ buffer }) => `${buffer.stack} ${buffer.bytes}`).flatMap(
    ([, alike]) => {
      const freed = alike
        .map(({ buffer }) => buffer)
        .filter(({ released }) => released !== undefined);
      freed.sort((a, b) => (a.released ?? 0) - (b.released ?? 0));
      let taken = 0;
      return alike.flatMap((each) =>
        (freed.at(taken)?.released ?? Infinity) <= start[each.call]
          ? [{ ...each, inPlaceOf: freed[taken++] }]
          : [],
      );
    },
  );
  const isInEach = figures.iterations !== null && anew.length >= figures.iterations.count - 1;
  if (anew.length < (isInEach ? LEAST_REPEATS : MANY_BUFFERS)) return [];

  const filled = madeWithData(evidence);
  const dropped = anew
    .flatMap(({ buffer, call, inPlaceOf }) => [
      // Its data would still have to be copied.
      filled.has(buffer.id) ? NONE : call,
      callAt(releases, inPlaceOf.released, inPlaceOf),
    ])
    .filter((call) => call !== NONE);
  claimCalls(evidence, dropped);
  const bytes = anew.reduce((sum, { buffer }) => sum + (buffer.bytes ?? 0), 0);
  const calls = anew.map(({ call }) => call);
  return [
    {
      code: 'repeated-allocation',
      severity: 'advice',
      title: isInEach
        ? 'Buffers are made anew in each iteration'
        : 'Buffers are made again and again',
      evidence: `${countOf(anew.length, 'buffer')}, ${formatBytes(bytes)} in all, took the place of one of the same size that had been released: ${describeCalls(trace, calls)}.`,
      nextStep:
        'Make them once and use them again. That may gain more than is shown, since drivers put off allocating until the first use.',
      rows: [...new Set(evidence.claim.rows)],
      stack: trace.hostCalls.stack[calls[0]],
      leastShare: 0,
      remedy: { change: { dropped }, condition: 'without the calls that make and release them' },
    },
  ];
}

export const repeatedAllocations: Finder = {
  subject: 'buffers that are made anew',
  appliesTo: ({ buffers }) => buffers.some(({ released }) => released !== undefined),
  needs: [],
  find: findNewBuffers,
};
