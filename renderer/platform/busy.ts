let pending = 0;

function mark(count: number): void {
  // The model's tests run without a page.
  if (typeof document !== 'undefined') document.documentElement.dataset.busy = String(count);
}

/** Marks the page as busy until the work settles. End-to-end tests wait on this, not on clocks. */
export async function whileBusy<Result>(work: Promise<Result>): Promise<Result> {
  mark(++pending);
  try {
    return await work;
  } finally {
    mark(--pending);
  }
}
