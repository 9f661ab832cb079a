import { countOf } from '../../../base/units.ts';
import { NO_STACK } from '../../../trace/host-model.ts';
import { NONE } from '../../../trace/model.ts';
import { CLOCK_SLACK_NS, type StreamSync } from '../../../trace/stream-order.ts';
import { STAMPS_PER_COMMAND } from '../../events.ts';
import type { Batches, HostCall } from '../batches.ts';
import { mayHaveEnqueued, type StreamCall } from './calls.ts';
import type { StreamCommand, Streams } from './streams.ts';
import type { Work, WorkShape } from './work.ts';

/** A wait that the measured times contradict is left out. */
function endedBy(awaited: Iterable<StreamCommand>, time: number): number[] {
  return [...awaited].filter(({ end }) => !(end > time + CLOCK_SLACK_NS)).map(({ id }) => id);
}

const byStart = (a: Work, b: Work): number => (a.start || Infinity) - (b.start || Infinity) || 0;

/** Turns calls that have their work into a trace's commands, waits and host calls. */
export class Commands {
  private readonly shapes = new WeakMap<WorkShape, Map<string, number>>();
  private readonly stampHalves = new Uint32Array(2 * STAMPS_PER_COMMAND);
  private lostLaunches = 0;
  private latestThread = 0;

  constructor(
    private readonly batches: Batches,
    private readonly streams: Streams,
  ) {}

  add(call: StreamCall): void {
    this.latestThread = call.thread;
    if (call.work.length > 0) return this.addWork(call);
    const isLaunch = call.role === 'launch' || call.role === 'launchGraph';
    if (isLaunch && mayHaveEnqueued(call) && !call.isDuringCapture) this.lostLaunches++;
    const sync = call.status === 0 ? this.syncOf(call) : null;
    if (sync && 'queue' in sync) this.streams.use(call.context, sync.queue);
    const awaited = sync ? this.streams.order.apply(sync) : [];
    const waits = sync !== null && sync.kind !== 'record' && sync.kind !== 'queue-waits';
    const name = call.status === 0 ? call.name : `${call.name} (error ${call.status})`;
    const shape = this.batches.callShape({ name, kind: waits ? 'wait' : 'other' });
    const { thread, start, end, stack } = call;
    this.batches.call({
      shape,
      thread,
      queue: NONE,
      start,
      end,
      stack,
      waitsFor: endedBy(awaited, end),
    });
  }

  end(withoutCall: Work[]): void {
    for (const work of withoutCall.filter(({ end }) => end > 0).sort(byStart)) {
      const call = {
        thread: this.latestThread,
        start: work.start,
        end: work.start,
        stack: NO_STACK,
      };
      const queue = this.streams.queueOf(work.context, work.stream, false);
      this.enqueue(
        work,
        { ...call, shape: this.shapeOf(work, 'no call seen'), queue, waitsFor: [] },
        false,
      );
    }
    if (this.lostLaunches === 0) return;
    this.batches.warn({
      code: 'launches-lost',
      message: `CUPTI gave no record of ${countOf(this.lostLaunches, 'launch', 'launches')}, so only the calls are here. It keeps records inside the program until they are complete, and loses them if that is killed or a kernel faults, or if another profiler takes over.`,
    });
  }

  private syncOf({
    role,
    context,
    stream: queue,
    event,
    isDuringCapture,
  }: StreamCall): StreamSync | null {
    switch (role) {
      case 'recordEvent':
        return isDuringCapture ? null : { kind: 'record', queue, event };
      case 'streamWaitsForEvent':
        return isDuringCapture ? null : { kind: 'queue-waits', queue, event };
      case 'waitForStream':
      case 'pollStream':
        return { kind: 'queue', queue };
      case 'waitForEvent':
      case 'pollEvent':
        return { kind: 'event', event };
      case 'waitForDevice':
        return { kind: 'device', queues: this.streams.streamsOf(context) };
      default:
        return null;
    }
  }

  private addWork(call: StreamCall): void {
    const { streams } = this;
    const { order } = streams;
    const all = call.work.sort(byStart);
    const own = call.role === 'launchGraph' ? call.stream : all[0].stream;
    streams.use(call.context, own);
    // The driver runs a graph's branches on streams of its own, which fork from the call's and join it.
    const branches =
      all.length > 1 || all[0].stream !== own ? new Set(all.map(({ stream }) => stream)) : null;
    for (const branch of branches ?? []) order.hold(branch, order.heldBy(own));
    all.forEach((work, place) => this.addPart(call, work, place === all.length - 1));
    for (const branch of branches ?? []) order.hold(own, order.heldBy(branch));
    if (!branches || branches.size === 1) return;
    this.batches.warn({
      code: 'stream-waits-unknown',
      message:
        'CUPTI does not tell the edges inside a graph, so the critical path may miss a dependency between its branches.',
    });
  }

  /** Each command has a call of its own. The last gets the real one, and the others take no time. */
  private addPart(call: StreamCall, work: Work, isLast: boolean): void {
    const command = { id: this.batches.counts.commands, queue: work.stream, end: work.end || NaN };
    const awaited = this.streams.order.enqueue(command);
    const { type } = work.shape;
    // An upload from pageable memory returns once the driver has a copy.
    const blocks =
      isLast &&
      call.role === 'blockingCopy' &&
      (type === 'read' || (type === 'write' && command.end <= call.end));
    const hostCall = {
      shape: this.shapeOf(work, isLast ? call.name : `part of ${call.name}`),
      thread: call.thread,
      queue: this.streams.queueOf(work.context, work.stream, true),
      start: call.start,
      end: isLast ? call.end : call.start,
      stack: call.stack,
      waitsFor: awaited ? endedBy(awaited, work.start || NaN) : [],
    };
    this.enqueue(work, hostCall, blocks);
  }

  private enqueue({ start, end, seenAt }: Work, call: HostCall, blocks: boolean): void {
    const command = this.batches.enqueue(call, blocks);
    if (end === 0) return;
    // CUDA has no stamps for QUEUED and SUBMIT. The call's start is on the same clock, and stands for the first.
    [call.start, 0, start, end].forEach((stamp, place) => {
      this.stampHalves[2 * place] = stamp % 2 ** 32;
      this.stampHalves[2 * place + 1] = stamp / 2 ** 32;
    });
    this.batches.finish(command, 0, seenAt, this.stampHalves);
  }

  private shapeOf({ shape }: Work, call: string): number {
    const byCall = this.shapes.get(shape) ?? new Map<string, number>();
    const known = byCall.get(call);
    if (known !== undefined) return known;
    const index = this.batches.commandShape({ ...shape, call });
    this.shapes.set(shape, byCall.set(call, index));
    return index;
  }
}
