import type { CommandRow, Trace } from '../../trace/model.ts';
import type { Analysis, Finding } from '../model.ts';
import type { SpanSet } from '../spans.ts';

/** What a finder has to go on. */
export interface Evidence {
  trace: Trace;
  figures: Omit<Analysis, 'findings'>;
  /** As in `figures`, but 0 while no command has ended. */
  activeNs: number;
  /** For each row, when it had been enqueued and all before it had ended; -Infinity if unknown. */
  readyAt: Float64Array;
  /** The rows that have times, earliest start first. */
  byStart: Uint32Array;
  /** When any command was doing work. */
  working: SpanSet;
}

export type Finder = (evidence: Evidence) => Finding[];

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

  get worstNs(): number {
    return this.kept[0]?.ns ?? 0;
  }
}
