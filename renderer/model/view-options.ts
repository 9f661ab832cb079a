/** What the user has set in each view. It lives here, as a view is unmounted while another shows. */
import type { SplitName } from '#core/analysis/splits.ts';
import type { Cut } from '#core/studies/work-groups/map-layout.ts';
import type { Interval } from '#core/studies/work-groups/shades.ts';
import type { Measure } from '#core/studies/work-groups/study.ts';
import { Options, type Changes } from './base/store.ts';

/** What makes sense for one launch only. */
export const FIRST_LAUNCH = {
  /** Index into the run's measured launches. */
  launch: 0,
  /** Null until the user chooses. */
  cut: null as Cut | null,
  /** The part of the histogram whose groups the map shows. */
  filter: null as Interval | null,
  group: null as number | null,
};

/** As typed. An empty kernel is left to the tuning. */
export interface TuneFields {
  kernel: string;
  values: string;
  where: string;
  flags: string;
  locals: string;
  budget: string;
  trials: string;
  repeat: string;
  tolerance: string;
}

export const NO_TUNE_OPTIONS = {
  /** A field that was never touched shows what the tuning on screen was asked, or the workload's own. */
  typed: {} as Partial<TuneFields>,
  /** The names of the map's two factors. Empty until the user chooses. */
  across: '',
  down: '',
};

export class ViewOptions {
  readonly timeline;
  readonly statistics;
  readonly program;
  readonly workGroups;
  readonly orderings;
  readonly tune;
  readonly source;
  readonly output;

  constructor(changes: Changes) {
    const of = <State extends object>(initial: State) => new Options(changes, initial);
    this.timeline = of({
      stages: false,
      arrows: true,
      criticalPath: false,
      byName: false,
      query: '',
    });
    this.statistics = of({ splitBy: null as SplitName | null, factor: '2' });
    this.program = of({ page: null as 'sites' | 'gaps' | 'phases' | null });
    this.workGroups = of({ measure: 'duration' as Measure, clipOutliers: false, ...FIRST_LAUNCH });
    this.orderings = of({
      list: 'in-order, out-of-order',
      rounds: '',
      pinned: false,
      breadth: false,
    });
    this.tune = of(NO_TUNE_OPTIONS);
    this.source = of({ graph: true });
    this.output = of({ tab: null as string | null });
  }
}
