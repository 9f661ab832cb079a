/** Time for the last result to be drawn, and for the next piece of work in a queue to arrive. */
const SETTLING_MS = 400;

/** Gives a function to hand work to. `onRest` runs each time that all of it has ended and no more follows. */
export function watchForRest(onRest: () => void): (work: Promise<unknown>) => void {
  let running = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;
  function onEnd(): void {
    if (--running === 0) timer = setTimeout(onRest, SETTLING_MS);
  }
  return (work) => {
    running++;
    clearTimeout(timer);
    work.then(onEnd, onEnd);
  };
}
