import type { CommandRow, Trace } from '../../trace/model.ts';
import type { Fact } from '../blind-spots.ts';
import type { HostActivity } from '../host-waits.ts';
import type { Analysis, Finding } from '../model.ts';
import type { Remedy } from '../replay/change.ts';
import type { Scope } from '../scope.ts';
import { SpanSet } from '../spans.ts';
import type { Starts } from '../starts.ts';

export type Figures = Omit<Analysis, 'findings' | 'unchecked' | 'wall'>;

/** Its call site is that of its first command, unless it names a `stack`. */
export interface Found extends Omit<Finding, 'gain'> {
  remedy?: Remedy;
  /** It is left out if the remedy gains less of its process's time, and is a note if it gains little. */
  leastShare?: number;
}

export interface TraceEvidence {
  trace: Trace;
  figures: Figures;
  host: HostActivity;
  starts: Starts;
}

/** What a finder of lost time has to go on: one process. */
export interface ProcessEvidence extends TraceEvidence {
  scope: Scope;
  /** The time that the finding would explain. It is taken only if the finder returns one. */
  claim: Claim;
  /** Such as `4.00 ms (40% of the run)`. */
  timeAndShare(ns: number): string;
}

export interface Finder<Evidence = ProcessEvidence> {
  /** Worded to follow "it was not checked for". */
  subject: string;
  /** False where the question does not arise, as that of overlap between queues with only one. */
  appliesTo?(trace: Trace): boolean;
  /** It is not asked where the trace lacks one of these, and the analysis says so. */
  needs: Fact[];
  find(evidence: Evidence): Found[];
}

export const MAX_EXAMPLES = 20;

/** Counts the commands that show something, adds up their cost, and keeps the costliest. */
export class Examples {
  count = 0;
  totalNs = 0;
  private readonly kept: { row: CommandRow; ns: number }[] = [];

  add(row: CommandRow, ns: number): void {
    const { kept } = this;
    this.count++;
    this.totalNs += ns;
    if (kept.length === MAX_EXAMPLES) {
      if (ns <= kept[MAX_EXAMPLES - 1].ns) return;
      kept.pop();
    }
    kept.splice(kept.findLastIndex((other) => other.ns >= ns) + 1, 0, { row, ns });
  }

  /** Costliest first. */
  get rows(): CommandRow[] {
    return this.kept.map(({ row }) => row);
  }

  get worstRow(): CommandRow | undefined {
    return this.kept.at(0)?.row;
  }

  get worstNs(): number {
    return this.kept[0]?.ns ?? 0;
  }
}

/** Counts each moment once, and none that an earlier finding has explained. */
export class Claim extends Examples {
  readonly spans = new SpanSet();
  /** How much of the time that it asked for was taken. */
  cededNs = 0;
  private readonly cover = this.spans.add.bind(this.spans);

  constructor(private readonly taken: SpanSet) {
    super();
  }

  /** Call in order of `from`. Time during which `unless` holds is left out. */
  take(row: CommandRow, from: number, to: number, unless?: SpanSet): void {
    const beforeNs = this.spans.totalNs;
    if (unless) unless.forEachGap(from, to, this.takeFree);
    else this.takeFree(from, to);
    if (this.spans.totalNs > beforeNs) this.add(row, this.spans.totalNs - beforeNs);
  }

  private readonly takeFree = (from: number, to: number): void => {
    if (to <= from) return;
    const takenNs = this.taken.within(from, to);
    if (takenNs === 0) return this.spans.add(from, to);
    this.cededNs += takenNs;
    if (takenNs < to - from) this.taken.forEachGap(from, to, this.cover);
  };
}
