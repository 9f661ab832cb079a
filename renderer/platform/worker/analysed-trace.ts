import type { Analysis } from '#core/analysis/model.ts';
import type { TimelineIndex } from '#core/timeline/index.ts';
import type { Trace } from '#core/trace/model.ts';

/** A trace with all that the views need of it. The three parts always belong together. */
export interface AnalysedTrace {
  trace: Trace;
  index: TimelineIndex;
  /** Null while the trace is still growing. */
  analysis: Analysis | null;
}
