import { correlation } from '../../analysis/work-groups/correlation.ts';
import type { WorkGroupTimes } from '../../trace/model.ts';

/** One launch, in ticks. Starts count from the earliest. */
export interface GroupRun {
  start: Float64Array;
  duration: Float64Array;
  unit: Float64Array;
}

/**
 * Pre-emption only ever adds time, so a group's duration is its least over the runs. Starts and
 * units differ from run to run and cannot be mixed: they come from the run that ended soonest.
 */
export class RunCombiner {
  count = 0;
  /** Each group's least in the even runs, and in the odd ones. */
  private readonly halves: Float64Array[];
  private fastest: { run: GroupRun; span: number } | null = null;

  constructor(groupCount: number) {
    this.halves = [0, 1].map(() => new Float64Array(groupCount).fill(Infinity));
  }

  add(run: GroupRun): void {
    const least = this.halves[this.count % 2];
    let span = 0;
    run.duration.forEach((ticks, group) => {
      if (Number.isNaN(ticks)) return;
      least[group] = Math.min(least[group], ticks);
      span = Math.max(span, run.start[group] + ticks);
    });
    if (!this.fastest || span < this.fastest.span) this.fastest = { run, span };
    this.count++;
  }

  /** With `nsPerTick` null the ticks were a count of groups, and only their order is kept. */
  result(
    nsPerTick: number | null,
  ): Pick<WorkGroupTimes, 'start' | 'duration' | 'observed' | 'unit' | 'repeatability'> {
    if (!this.fastest) throw new Error('No run was added.');
    const { start, duration, unit } = this.fastest.run;
    if (nsPerTick === null) return { start, duration: start.map(() => NaN), unit };
    const [even, odd] = this.halves;
    const least = even
      .map((ticks, group) => Math.min(ticks, odd[group]))
      .map((ticks) => (ticks < Infinity ? ticks : NaN));
    const toNs = (ticks: Float64Array) => ticks.map((value) => Math.round(value * nsPerTick));
    return {
      start: toNs(start),
      duration: toNs(least),
      observed: toNs(duration),
      unit,
      repeatability: correlation(even, odd),
    };
  }
}
