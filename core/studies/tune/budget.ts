import { DEFAULT_BUDGET_SECONDS, MOST_TRIED_WHOLE, type SpaceFacts } from './model.ts';

/** The rest of a budget in seconds is kept for trying the flags on the best. */
const SHARE_FOR_SEARCH = 0.75;

/** How much one start of a tuning may spend. It always gets one trial. */
export class Budget {
  private readonly mostSeconds: number;
  private readonly mostTrials: number;
  private readonly size: number;
  private readonly flagCount: number;

  constructor(
    { budgetSeconds, mostTrials }: { budgetSeconds?: number; mostTrials?: number },
    { size, axes, mathFlags }: Pick<SpaceFacts, 'size' | 'axes' | 'mathFlags'>,
    private readonly spent: { seconds(): number; trials: number },
  ) {
    this.size = (size ?? Infinity) + mathFlags.length;
    const needsOne = mostTrials === undefined && (size ?? Infinity) > MOST_TRIED_WHOLE;
    this.mostSeconds = budgetSeconds ?? (needsOne ? DEFAULT_BUDGET_SECONDS : Infinity);
    this.mostTrials = mostTrials ?? Infinity;
    this.flagCount = mathFlags.length + axes.filter(({ kind }) => kind === 'flag').length;
  }

  /** Whether it may end before all is tried, so that the order matters. */
  get mayFallShort(): boolean {
    return this.mostSeconds < Infinity || this.mostTrials < this.size;
  }

  get isSpent(): boolean {
    const { trials } = this.spent;
    return trials >= this.mostTrials || (trials > 0 && this.spent.seconds() >= this.mostSeconds);
  }

  get isEnding(): boolean {
    const kept = Math.min(this.flagCount, Math.floor(this.mostTrials / 2));
    const isShortOfTrials =
      this.mostTrials < this.size && this.spent.trials >= this.mostTrials - kept;
    const isShortOfTime = this.spent.seconds() >= SHARE_FOR_SEARCH * this.mostSeconds;
    return this.flagCount > 0 && (isShortOfTrials || isShortOfTime);
  }

  noteTrial(): void {
    this.spent.trials++;
  }

  /** From 0 to 1, by whichever of the limits is nearest. */
  shareDone(covered: number): number {
    const { spent, mostSeconds, mostTrials, size } = this;
    return Math.min(
      1,
      Math.max(covered / size, spent.trials / mostTrials, spent.seconds() / mostSeconds),
    );
  }
}
