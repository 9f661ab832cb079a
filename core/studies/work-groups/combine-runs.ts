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
  private readonly least: Float64Array;
  private fastest: { run: GroupRun; span: number } | null = null;

  constructor(groupCount: number) {
    this.least = new Float64Array(groupCount).fill(NaN);
  }

  add(run: GroupRun): void {
    let span = 0;
    run.duration.forEach((ticks, group) => {
      if (Number.isNaN(ticks)) return;
      if (!(this.least[group] <= ticks)) this.least[group] = ticks;
      span = Math.max(span, run.start[group] + ticks);
    });
    if (!this.fastest || span < this.fastest.span) this.fastest = { run, span };
    this.count++;
  }

  /** With `nsPerTick` null the ticks were a count of groups, and only their order is kept. */
  result(
    nsPerTick: number | null,
  ): Pick<WorkGroupTimes, 'start' | 'duration' | 'observed' | 'unit'> {
    if (!this.fastest) throw new Error('No run was added.');
    const { start, duration, unit } = this.fastest.run;
    if (nsPerTick === null) return { start, duration: this.least.map(() => NaN), unit };
    const toNs = (ticks: Float64Array) => ticks.map((value) => Math.round(value * nsPerTick));
    return { start: toNs(start), duration: toNs(this.least), observed: toNs(duration), unit };
  }
}
