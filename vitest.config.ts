import { defineConfig } from 'vitest/config';

const driverTests = '**/*.driver.test.ts';

/** Each of these takes half a minute or more, and only .ci/run waits for them. */
const slowDriverTests = [
  'cli/docs',
  'cli/commands/{record-range,tune-parameters,compare-versions}',
  'cli/support/outputs',
  'engine/backends/shared/faults',
  'engine/machine/recording/scenarios',
  'engine/worker/jobs/work-groups/measure',
].map((name) => `${name}.driver.test.ts`);
/** These need the build and a real OpenCL driver, which takes every core for itself. */
const onDrivers = {
  fileParallelism: false,
  sequence: { groupOrder: 1 },
  testTimeout: 300_000,
  hookTimeout: 300_000,
};

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{core,system,engine,cli,main,renderer,scripts}/**/*.test.{ts,tsx}'],
          exclude: [driverTests],
          testTimeout: 60_000,
        },
      },
      {
        test: {
          ...onDrivers,
          name: 'driver',
          include: [`{engine,cli,native,sample-kernels}/${driverTests}`],
          exclude: slowDriverTests,
        },
      },
      { test: { ...onDrivers, name: 'slow-driver', include: slowDriverTests } },
    ],
  },
});
