import { mayHaveEnqueued, type StreamCall } from './calls.ts';
import type { Work } from './work.ts';

/** CUPTI's buffers may overtake each other by a few sweeps. */
const GRACE_NS = 250e6;
const MOST_WAITING_CALLS = 1_000_000;

interface Waiting {
  call: StreamCall;
  place: number;
}

/**
 * Gives each call its work, which CUPTI delivers later, and passes the calls on in their order. A
 * launch has exactly one record. A graph or a copy has any number, so it waits until the work of a
 * later call has been in for a while.
 */
export class Pairing {
  /** Work that came before its call, or has none: the driver makes some by itself. */
  private readonly unclaimed = new Map<number, Work[]>();
  private readonly byCorrelation = new Map<number, Waiting>();
  private waiting: Waiting[] = [];
  private head = 0;
  private count = 0;
  private newestCorrelation = 0;
  private newestAnswered = -1;
  private readonly deliveries: { seenAt: number; newestAnswered: number }[] = [];
  private answeredBefore = 0;

  constructor(private readonly passOn: (call: StreamCall) => void) {}

  /** One that may never return comes twice, first with no end. */
  addCall(call: StreamCall): void {
    const begun = this.byCorrelation.get(call.correlation)?.call;
    if (begun?.start === call.start) {
      Object.assign(begun, { end: call.end, status: call.status });
      return;
    }
    const waiting = { call, place: this.count++ };
    call.work = this.unclaimed.get(call.correlation) ?? call.work;
    this.unclaimed.delete(call.correlation);
    this.byCorrelation.set(call.correlation, waiting);
    this.newestCorrelation = Math.max(this.newestCorrelation, call.correlation);
    this.waiting.push(waiting);
  }

  addWork(work: Work): void {
    const waiting = this.byCorrelation.get(work.correlation);
    const siblings = waiting?.call.work ?? this.unclaimed.get(work.correlation) ?? [];
    siblings.push(work);
    if (waiting) this.newestAnswered = Math.max(this.newestAnswered, waiting.place);
    else this.unclaimed.set(work.correlation, siblings);
  }

  noteDelivery(seenAt: number): void {
    const { deliveries, newestAnswered } = this;
    deliveries.push({ seenAt, newestAnswered });
    const firstRecent = deliveries.findIndex((each) => each.seenAt > seenAt - GRACE_NS);
    for (const old of deliveries.splice(0, firstRecent))
      this.answeredBefore = Math.max(this.answeredBefore, old.newestAnswered);
  }

  noteQuiet(): void {
    this.answeredBefore = this.newestAnswered + 1;
  }

  release(isLast = false): void {
    const least = isLast ? this.waiting.length : this.waiting.length - MOST_WAITING_CALLS;
    for (; this.head < this.waiting.length; this.head++) {
      const next = this.waiting[this.head];
      if (this.head >= least && !this.isSettled(next)) break;
      if (this.byCorrelation.get(next.call.correlation) === next)
        this.byCorrelation.delete(next.call.correlation);
      this.passOn(next.call);
    }
    if (this.head * 2 < this.waiting.length) return;
    this.waiting = this.waiting.slice(this.head);
    this.head = 0;
  }

  /** The work after the newest call belongs to calls after the recorded part. */
  takeUnclaimed(): Work[] {
    const work = [...this.unclaimed.values()].flat();
    this.unclaimed.clear();
    return work.filter(({ correlation }) => correlation < this.newestCorrelation);
  }

  private isSettled({ call, place }: Waiting): boolean {
    if (Number.isNaN(call.end)) return false;
    if (!mayHaveEnqueued(call)) return true;
    if (call.role === 'launch' && (call.work.length > 0 || !call.isDuringCapture))
      return call.work.length > 0;
    return place < this.answeredBefore;
  }
}
