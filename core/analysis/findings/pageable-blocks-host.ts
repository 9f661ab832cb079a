import { countOf } from '../../base/units.ts';
import { CallCode, NONE, TypeCode } from '../../trace/model.ts';
import { deviceOfCommand, isCudaTrace, sharesHostMemory } from '../commands.ts';
import type { Finder, Found, ProcessEvidence } from './evidence.ts';

/** An enqueue that copies nothing returns within some microseconds. */
const SLOW_CALL_NS = 100_000;
const MIN_SHARE = 0.05;

/** Long commands of one sort, and the non-blocking calls that held the host for half of theirs. */
class Sample {
  size = 0;
  readonly blocked: number[] = [];

  /** A thread that is pre-empted now and then also has slow calls, but only a few. */
  get typicallyBlocks(): boolean {
    return this.blocked.length > 0 && this.blocked.length >= this.size / 2;
  }
}

function find({ trace, scope, claim, timeAndShare }: ProcessEvidence): Found[] {
  const { commands, hostCalls, traits } = trace;
  const [uploads, downloads, pinned, kernels] = [0, 1, 2, 3].map(() => new Sample());
  for (let place = 0; place < scope.calls.length; place++) {
    const call = scope.calls[place];
    const row = hostCalls.command[call];
    if (hostCalls.kind[call] !== CallCode.enqueue || row === NONE) continue;
    const ranNs = commands.end[row] - commands.start[row];
    if (!(ranNs >= SLOW_CALL_NS)) continue;
    const type = commands.type[row];
    const { hostMemory } = traits[commands.traits[row]];
    let sample: Sample;
    if (type === TypeCode.kernel) sample = kernels;
    else if (hostMemory === 'pinned') sample = pinned;
    else if (!hostMemory || sharesHostMemory(deviceOfCommand(trace, row))) continue;
    else sample = type === TypeCode.write ? uploads : downloads;
    sample.size++;
    if (hostCalls.end[call] - hostCalls.start[call] >= Math.max(SLOW_CALL_NS, ranNs / 2))
      sample.blocked.push(call);
  }
  // Where pinned transfers block too, or even launches, the kind of memory is not the cause.
  if (pinned.typicallyBlocks || (kernels.size > 1 && kernels.blocked.length === kernels.size))
    return [];
  const calls = [uploads, downloads].flatMap((one) => (one.typicallyBlocks ? one.blocked : []));
  for (const call of calls.sort((a, b) => a - b))
    claim.take(hostCalls.command[call], hostCalls.start[call], hostCalls.end[call]);
  if (claim.totalNs < scope.activeNs * MIN_SHARE) return [];
  return [
    {
      code: 'pageable-blocks-host',
      severity: 'advice',
      title: 'Pageable transfers block the host',
      evidence: `${countOf(claim.count, 'non-blocking transfer')} kept the host inside the enqueue call for ${timeAndShare(claim.totalNs)}, during which it could enqueue nothing else.`,
      nextStep: `Transfer from pinned memory: ${isCudaTrace(trace) ? 'allocate it with cudaMallocHost' : 'in OpenCL, a buffer made with CL_MEM_ALLOC_HOST_PTR and mapped once'}. For a workload, add +pinned to an ordering to measure the gain.`,
      rows: claim.rows,
      remedy: { change: { unblocked: calls }, condition: 'if these calls returned at once' },
    },
  ];
}

export const blockingTransfers: Finder = {
  subject: 'transfers that block the host',
  appliesTo: ({ traits }) => traits.some(({ hostMemory }) => hostMemory === 'pageable'),
  needs: ['device-times', 'host-calls'],
  find,
};
