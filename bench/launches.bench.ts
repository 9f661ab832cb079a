/** What clscope adds to tiny launches while it streams them. Takes a device, as `--device` does. */
import { interleave, report } from './harness.ts';
import {
  benchDevice,
  hostSpanNs,
  runBareLaunches,
  runLaunches,
  writeLaunches,
} from './support/launches.ts';

const LAUNCHES = 100_000;
const ROUNDS = 7;

const device = await benchDevice(process.argv[2]);
const path = writeLaunches(LAUNCHES);
const runBare = () => runBareLaunches(device, LAUNCHES);

const runClscope = () => runLaunches(String(device.index), path, LAUNCHES);

const figures = await interleave(ROUNDS, { bare: runBare, clscope: runClscope });
const sides = (figure: keyof ReturnType<typeof runBare>, divisor: number) => ({
  ours: figures.clscope.map((round) => round[figure] / divisor),
  baseline: figures.bare.map((round) => round[figure] / divisor),
});
const isGpu = device.type === 'gpu';
console.log(`${LAUNCHES} launches on ${device.name}, against a bare C loop`);
report({
  what: 'Until every event is read',
  unit: 'µs a launch',
  ...sides('readNs', 1000 * LAUNCHES),
  atMost: isGpu ? 1.05 : 1.15,
});
report({
  what: 'Until the queue has finished',
  unit: 'µs a launch',
  ...sides('finishedNs', 1000 * LAUNCHES),
});
report({
  what: 'The kernel’s median time',
  unit: 'ns',
  ...sides('kernelNs', 1),
  ...(isGpu && { atLeast: 0.98, atMost: 1.02 }),
});

// Naming a device leaves the window out, so that the rest runs on a machine without Electron.
if (!process.argv[2]) {
  const { openInWindow } = await import('./support/launches-in-window.ts');
  const window = await openInWindow(path);
  const { loop, inWindow } = await interleave(ROUNDS, {
    loop: (): { finishedNs: number; readNs: number } => runBare(),
    inWindow: async () => ({ finishedNs: hostSpanNs(await window.run()), readNs: NaN }),
  });
  await window.close();
  for (const [figure, what] of [
    ['readNs', 'the loop with its reading'],
    ['finishedNs', 'the loop until its queue has finished'],
  ] as const) {
    report({
      what: `Streaming to the window, against ${what}`,
      unit: 'µs a launch',
      ours: inWindow.map(({ finishedNs }) => finishedNs / 1000 / LAUNCHES),
      baseline: loop.map((round) => round[figure] / 1000 / LAUNCHES),
      ...(figure === 'readNs' && { atMost: isGpu ? 1.05 : 1.15 }),
    });
  }
}
