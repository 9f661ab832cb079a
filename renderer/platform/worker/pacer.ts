const LEAST_GAP_MS = 80;
/** A rest of 9 times the work's own duration keeps it to a tenth of one core, at any size. */
const REST_FACTOR = 9;

/** Repeats some work whenever it is asked for, but never more often than it can be afforded. */
export class Pacer {
  private notBefore = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly work: () => void) {}

  /** Does the work now if it is due, and else once it is. */
  request(): void {
    const wait = this.notBefore - performance.now();
    if (wait <= 0) this.run();
    else this.timer ??= setTimeout(() => this.run(), wait);
  }

  cancel(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private run(): void {
    this.cancel();
    const start = performance.now();
    this.work();
    const end = performance.now();
    this.notBefore = end + Math.max(LEAST_GAP_MS, REST_FACTOR * (end - start));
  }
}
