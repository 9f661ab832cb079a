let pending = 0;

/** Marks the page as busy until the work settles. End-to-end tests wait on this, not on clocks. */
export async function whileBusy<Result>(work: Promise<Result>): Promise<Result> {
  const { dataset } = document.documentElement;
  dataset.busy = String(++pending);
  try {
    return await work;
  } finally {
    dataset.busy = String(--pending);
  }
}
