import type { Trace } from '#core/trace/model.ts';

declare const gc: (options: { type: 'major'; execution: 'async' }) => Promise<void>;

/** About 15 MB of columns. */
const ROWS_WORTH_COLLECTING = 100_000;
/** The elements and canvases that even a tiny result's views leave behind weigh as much as this. */
const ROWS_LIKE_VIEWS = 25_000;
/** Long enough for the views to let go of what they drew. */
const DELAY_MS = 200;

let rowsDropped = 0;
let timer: ReturnType<typeof setTimeout> | undefined;

/**
 * V8 does not count shared memory when it decides to collect, so gigabytes of columns can wait
 * behind a few small dead objects. Every thread that held a trace calls this as it lets go.
 */
export function release(trace: Trace | null): void {
  if (trace) drop(trace.commands.count + trace.hostCalls.count);
}

/** For a result that is no longer kept in memory. */
export function releaseViews(): void {
  drop(ROWS_LIKE_VIEWS);
}

function drop(rows: number): void {
  rowsDropped += rows;
  if (rowsDropped < ROWS_WORTH_COLLECTING) return;
  timer ??= setTimeout(() => {
    timer = undefined;
    rowsDropped = 0;
    void gc({ type: 'major', execution: 'async' });
  }, DELAY_MS);
}
